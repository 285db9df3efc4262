// Number boxes, and what has been typed in them that the model has not taken yet.
//
// That text is kept apart from the boxes, so it outlasts them when the panel is built anew or shows
// another node. They are plain text boxes, since one of type "number" hides a half-typed number
// from its page, and drops a decimal mark that is not that of the browser's language.
import { make } from "./dom.js";

export const short = (number) =>
  String(number.toPrecision ? Number(number.toPrecision(6)) : number);

// Takes a point or a comma as the decimal mark. NaN for anything but one finite number.
function readNumber(text) {
  const plain = text.trim().replace(/−/g, "-").replace(",", ".");
  const number = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

// By the name of its Boxes: {texts, messages, isSent}, with a text for each box that was typed in.
export const unfinished = new Map();

// Boxes whose numbers are sent together: a slider's one, or a row of a table.
export class Boxes {
  // `name` says what they stand for, in any version of the file. `send(numbers, answered)` asks for
  // the change, and `changed()` is called when there is something new to show. A row stays
  // unfinished when it is refused.
  constructor(name, attributes, { send, changed, isRow = false }) {
    Object.assign(this, { name, send, changed, isRow });
    this.inputs = attributes.map((own, i) => this.makeInput(own, i));
  }

  makeInput(attributes, i) {
    const input = make("input", {
      ...attributes,
      class: "number",
      autocomplete: "off",
      spellcheck: "false",
      "data-name": `${this.name} ${i}`,
      oninput: () => this.note(i, input.value),
      onkeydown: (event) => this.onKey(event),
      // A box also loses the focus when it is removed or hidden, and to another window.
      onblur: () =>
        queueMicrotask(() => {
          const isLeft = input.offsetParent && document.activeElement !== input;
          if (isLeft && this.typed && !this.typed.isSent) this.enter();
        }),
    });
    return input;
  }

  get typed() {
    return unfinished.get(this.name);
  }

  note(i, text) {
    const { texts = [], messages = [] } = this.typed || {};
    unfinished.set(this.name, { texts: Object.assign([], texts, { [i]: text }), messages });
    this.changed();
  }

  drop() {
    unfinished.delete(this.name);
    this.changed();
  }

  onKey(event) {
    if (!this.typed) return;
    const command = (event.ctrlKey || event.metaKey) && (event.key || "").toLowerCase();
    if (event.key === "Enter" || command === "s") {
      this.enter();
    } else if (event.key === "Escape" || command === "z" || command === "y") {
      event.preventDefault();
      event.stopPropagation();
      if (command !== "y" && !event.shiftKey) this.drop();
    }
  }

  enter(send = this.send) {
    const { typed } = this;
    const texts = this.inputs.map(({ value }) => value.trim());
    if (!this.isRow && !texts[0]) return this.drop();
    const numbers = texts.map((text) => readNumber(text || "0"));
    const wrong = texts.find((text, i) => Number.isNaN(numbers[i]));
    if (wrong) {
      typed.messages = [{ severity: "error", message: `“${wrong}” is not a number` }];
      return this.changed();
    }
    typed.isSent = true;
    return send(numbers, (reply) => this.answered(typed, reply));
  }

  answered(typed, { failure, refusal }) {
    if (this.typed !== typed) return; // the user has typed on
    if (failure) typed.isSent = false;
    else if (refusal && this.isRow) typed.messages = refusal;
    else unfinished.delete(this.name);
  }

  // Shows the model's values wherever nothing is typed.
  show(values) {
    this.inputs.forEach((input, i) => {
      const typed = this.typed && this.typed.texts[i];
      const text = typed === undefined ? values[i] : typed;
      if (input.value !== text) input.value = text;
      input.classList.toggle("unfinished", typed !== undefined);
    });
  }
}
