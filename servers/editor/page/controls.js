// The panel of controls, as the server describes it: see servers/editor/controls.h.
//
// It is built anew only when its shape changes. Otherwise each widget is given its new value, so
// that a drag or a half-typed number goes on undisturbed.
import { listReach, make, makeMessage, makeTable, redraw, wrapEach } from "./dom.js";
import { Boxes, short } from "./typing.js";

// The parts of a node's description that are not its shape.
const VALUES = [
  ...["value", "origin", "written", "source", "chart", "table", "p", "unlearnt", "calibrated"],
  ...["marks", "can_tie", "steps_differ"],
];
const KEEPS_SHAPE =
  "Numbers from a sheet, a template, a group's list or shared(...) are saved where they are " +
  "written. The link, rules and parents of this node are changed in a text editor.";

const keyOf = ({ setting, step, parent, at, site }) =>
  (setting === "site" ? [setting, at, site] : [setting, step, parent]).join(":");

function makePart(title, note, contents) {
  const heading = title && make("h3", {}, title, note && make("span", { class: "name" }, note));
  return make("div", { class: "part" }, heading, contents);
}

function describeReach({ name, users }) {
  return ["the rubric ", make("b", {}, name), `, which reaches ${listReach(users)}`];
}

// What is said below a slider or a row: where it is saved, and whom that reaches.
function describeSource({ source, written, unlearnt, calibrated, read_only: readOnly }) {
  const parts = [];
  if (calibrated) parts.push("Calibrated.");
  if (written !== undefined) parts.push(`Written as ${short(written)}.`);
  if (unlearnt) parts.push("Still to be learnt by pnet fit.");
  if (readOnly) parts.push("Read-only: it has no one place to be saved in.");
  if (source) parts.push(`${source.adds ? "Would be added to" : "In"} ${source.place}.`);
  if (source && source.reach.count > 1) parts.push(`Reaches ${listReach(source.reach)}.`);
  return parts.join(" ");
}

const isCalibrated = ({ groups, cells }) =>
  cells
    ? cells.rows.some(({ calibrated }) => calibrated)
    : groups.some(({ controls }) => controls.some(({ written }) => written !== undefined));

// A slider covers its usual range, and further if the value lies there.
function placeSlider(range, [low, high, step], value) {
  const finite = typeof value === "number";
  const steps = (distance) => (finite ? Math.max(Math.ceil(distance / step - 1e-9), 0) : 0);
  range.min = short(low - step * steps(low - value));
  range.max = short(high + step * steps(value - high));
  range.value = finite ? value : value === "∞" ? high : low;
}

// Returns a function that gives the focus and the caret back to the control that has them now, or
// to the one that has taken its place; or null if none has.
function keepFocus(root) {
  const old = document.activeElement;
  if (!root.contains(old)) return null;
  const { selectionStart, selectionEnd } = old;
  const { name } = old.dataset;
  return () => {
    const again = [...root.querySelectorAll("input, select, button")].find((control) =>
      name ? control.dataset.name === name : control.id === old.id
    );
    if (again) again.focus();
    if (again && name) again.setSelectionRange(selectionStart, selectionEnd);
  };
}

export class Panel {
  // `host.change(change, how)` asks for a change, and `host.choose(choices)` for another view.
  // `host.typed()` is told when what is unfinished has changed.
  constructor(root, host) {
    Object.assign(this, { root, host, shape: null, name: null, refocus: null });
    this.forget();
  }

  show(node, choices, warnings, calibration) {
    const shape = JSON.stringify([node, choices.in_rubric], (key, value) =>
      VALUES.includes(key) ? undefined : value
    );
    if (node.name !== this.name) this.forget();
    Object.assign(this, { node, name: node.name, choices, warnings, calibration });
    if (shape === this.shape) this.refresh();
    else this.build();
    this.shape = shape;
    const isFree = document.activeElement === document.body;
    if (this.refocus && isFree) this.refocus();
    this.refocus = null;
  }

  // Before the controls are hidden or replaced, so that the user can go on when they are shown.
  leave() {
    this.refocus = keepFocus(this.root) || this.refocus;
  }

  // Ends whatever the user was in the middle of, but for typing.
  forget() {
    this.touched = null; // the key of the control that was last used
    this.answer = []; // what the server said of its change
    this.dragged = null; // the slider that is held down
    this.browsed = null; // {key, value} of the menu that the user is going through
    this.gesture = null;
  }

  // A control whose change is under way stays as the user left it, unless it `isNew`.
  refresh(isNew = false) {
    const pending = !isNew && this.host.isChanging() && this.touched;
    this.updates.forEach((update) => update(this.node, pending));
    // Messages stand beside the control that was last used, but warnings on a written table are
    // about several rows, and stand above it.
    const last = this.places.has(this.touched) ? this.touched : null;
    for (const [key, place] of this.places) {
      const { typed } = this.boxes.get(key) || {};
      const said = typed ? typed.messages : key === last ? this.answer : [];
      const messages = [
        ...said.filter(({ severity }) => severity !== "warning"),
        ...(key === (this.node.cells ? null : last) ? this.warnings : []),
      ];
      redraw(place, messages, () => messages.map(makeMessage));
    }
  }

  build() {
    const { node } = this;
    this.leave();
    Object.assign(this, { updates: [], places: new Map(), boxes: new Map(), dragged: null });
    const groups = (node.groups || []).map((group, g) => this.group(group, g));
    const parts = [this.place(null), this.notes(), node.rubric && this.scope(), groups.shift()];
    parts.push(node.grid && this.grid(), !node.cells && this.tie(), ...groups);
    parts.push(node.cells && this.cells());
    this.root.replaceChildren(...parts.filter(Boolean));
    this.refresh(true);
  }

  notes() {
    const calibrated = make(
      "p",
      { id: "calibrated", class: "message note" },
      `Values marked calibrated come from ${this.calibration}. Your change wins over them: `,
      "it goes into the source, and the sheet's row is passed by until the next fit."
    );
    this.updates.push((node) => {
      if (!this.dragged) calibrated.hidden = !isCalibrated(node); // or a slider would jump
    });
    const kept = this.node.keeps_shape && make("p", { class: "source" }, KEEPS_SHAPE);
    return make("div", { class: "notes" }, this.calibration && calibrated, kept);
  }

  source(read) {
    const line = make("p", { class: "source" });
    this.updates.push((node) => (line.title = line.textContent = describeSource(read(node))));
    return line;
  }

  place(key) {
    const place = make("div", { class: "messages", "aria-live": "polite" });
    this.places.set(key, place);
    return place;
  }

  // The checker speaks of the text that it refused, which may not name what the user asked for; so
  // `asked` does.
  ask(key, change, { asked = null, gesture = null, answered = () => {} } = {}) {
    this.touched = key;
    const explain = (said) => ({ ...said, message: `${asked} is refused: ${said.message}` });
    this.host.change(change, {
      gesture,
      answered: (reply) => {
        const { refusal, notes = [] } = reply;
        this.answer = refusal && asked ? refusal.map(explain) : refusal || notes;
        if (change.setting === "row") this.answer = []; // the row keeps its own
        answered(reply);
      },
    });
  }

  // The moves of one slider or menu are one gesture, until another control is used.
  gestureOf(key) {
    if (this.touched !== key || !this.gesture) this.gesture = Symbol(key);
    return this.gesture;
  }

  makeBoxes(key, name, attributes, options) {
    const changed = () => {
      this.refresh();
      this.host.typed();
    };
    this.boxes.set(key, new Boxes(`${this.name} ${name}`, attributes, { ...options, changed }));
    return this.boxes.get(key);
  }

  // The slider sends each value that it passes. Once the user lets go, it shows what was accepted.
  slider(control, key, read, title) {
    const { label, symbol, name, parent } = control;
    const ask = (value, how) =>
      this.ask(key, { ...control.change, value }, { asked: `${label} ${value}`, ...how });
    const named = {
      "aria-labelledby": `${key}-group ${key}-label`,
      disabled: Boolean(control.read_only) && "",
    };
    const what = [title, label, symbol, name, parent].filter(Boolean).join(" ");
    const box = this.makeBoxes(key, `(${what})`, [{ id: `${key}-box`, ...named }], {
      send: ([value], answered) => ask(value, { answered }),
    });
    const release = () => {
      this.dragged = this.gesture = null;
      this.refresh();
    };
    const range = make("input", {
      id: key,
      type: "range",
      step: control.range[2],
      ...named,
      oninput: () => {
        ask(range.valueAsNumber, { gesture: this.gestureOf(key) });
        if (box.typed) box.drop();
      },
      onpointerdown: () => (this.dragged = range),
      onpointerup: release,
      onpointercancel: release,
      onblur: () => (this.gesture = null),
    });
    this.updates.push((node, pending) => {
      const { value } = read(node);
      const finite = typeof value === "number";
      if (this.dragged !== range && pending !== key) placeSlider(range, control.range, value);
      box.show([finite ? short(value) : ""]);
      box.inputs[0].placeholder = finite ? "" : value;
    });
    return [range, ...box.inputs];
  }

  // Each option is tried on the node as it was before the first, so passing one leaves no trace.
  // The menu rests on a refused one until it is left, or the arrow keys could not get past.
  choice(control, key, read) {
    const { options } = control;
    const onchange = () => {
      const { value, label } = options[select.selectedIndex];
      this.browsed = { key, value };
      this.ask(key, { ...control.change, value }, { asked: label, gesture: this.gestureOf(key) });
    };
    const onblur = () =>
      queueMicrotask(() => {
        if (!select.isConnected) return;
        this.browsed = null;
        this.refresh();
      });
    const select = make(
      "select",
      { id: key, "aria-labelledby": `${key}-group ${key}-label`, onchange, onblur },
      options.map((option) => make("option", {}, option.label))
    );
    select.disabled = control.read_only;
    const summary = make("small", { class: "summary" });
    this.updates.push((node) => {
      const indexOf = ({ value }) => options.findIndex((option) => option.value === value);
      const browsed = this.browsed && this.browsed.key === key ? indexOf(this.browsed) : -1;
      select.selectedIndex = browsed < 0 ? indexOf(read(node)) : browsed;
      select.title = options[select.selectedIndex].summary || "";
      summary.textContent = select.title.split(": Z =")[0];
    });
    return [select, summary];
  }

  group(group, g) {
    const rows = group.controls.map((control, c) => {
      const key = keyOf(control.change);
      const read = (node) => node.groups[g].controls[c];
      const origin = make("small", { class: "origin" });
      this.updates.push((node) => {
        const { origin: from, written } = read(node);
        const shown = from === "shared" || (node.rubric && from !== "default");
        const tags = [shown && from, written !== undefined && "calibrated"];
        origin.textContent = tags.filter(Boolean).join(", ");
      });
      const label = make(
        "label",
        { id: `${key}-label`, for: key, title: control.help },
        control.label,
        control.symbol && make("i", {}, ` ${control.symbol}`),
        control.name && make("code", {}, ` ${control.name}`),
        control.parent && make("b", {}, ` ${control.parent}`)
      );
      const widget = this[control.range ? "slider" : "choice"](control, key, read, group.title);
      const title = make("span", { id: `${key}-group`, hidden: "" }, group.title);
      const row = make("div", { class: "control" }, title, make("span", {}, label, origin), widget);
      return [row, this.place(key), control.range && this.source(read)];
    });
    return makePart(group.title, group.note, rows);
  }

  scope() {
    const option = (inRubric, text) =>
      make(
        "label",
        {},
        make("input", {
          id: `scope-${inRubric ? "rubric" : "node"}`,
          type: "radio",
          name: "scope",
          checked: this.choices.in_rubric === inRubric && "",
          onchange: () => this.host.choose({ in_rubric: inRubric }),
        }),
        text
      );
    const { kind, rubric } = this.node;
    const reach = ["Changes go into ", describeReach(rubric), ". A node keeps its own values."];
    return make(
      "div",
      { class: "part scope" },
      make("span", {}, this.node.keeps_shape ? "Change the others in" : "Change"),
      option(false, `this ${kind} alone`),
      option(true, `the rubric ${rubric.name}`),
      this.choices.in_rubric && make("p", { class: "message note" }, reach)
    );
  }

  tie() {
    const box = make("input", {
      id: "tie",
      type: "checkbox",
      onchange: () => this.host.choose({ apart: !box.checked }),
    });
    const part = make("label", { class: "part" }, box, "The same rule and slopes in all steps");
    this.updates.push((node) => {
      box.checked = !this.choices.apart;
      if (!this.dragged) part.hidden = !node.can_tie;
    });
    return part;
  }

  grid() {
    const { grid, parents, rubric } = this.node;
    const rows = grid.rows.map(({ label, step }, r) => {
      const onchange = () => {
        const value = boxes.flatMap((box, k) => (box.checked ? [k] : []));
        this.ask("q", { setting: "q", step, value, in_rubric: grid.in_rubric });
      };
      const boxes = parents.map(({ name }, k) =>
        make("input", {
          id: `q:${step}:${k}`,
          type: "checkbox",
          "aria-label": `${label} uses ${name}`,
          onchange,
        })
      );
      this.updates.push((node, pending) => {
        if (pending === "q") return;
        boxes.forEach((box, k) => (box.checked = node.grid.rows[r].marks.includes(k)));
      });
      return make("tr", {}, make("th", {}, label), wrapEach("td", boxes));
    });
    return makePart("Skills that each step uses", "inner Q-matrix", [
      makeTable("grid", ["", ...parents.map(({ name }) => name)], rows),
      grid.in_rubric && make("p", { id: "reach" }, "This changes ", describeReach(rubric), "."),
      this.place("q"),
    ]);
  }

  // A row is sent whole. While it does not sum to 1, what was typed stays for the user to finish.
  cellRow({ row, given, read_only: readOnly }, r) {
    const { parents, states, cells } = this.node;
    const key = `row:${row}`;
    const labels = given.map((state, k) => parents[k].states[state]);
    const sender = (rescale) => (value, answered) => {
      const change = { setting: "row", row, value, rescale, in_rubric: cells.in_rubric };
      this.ask(key, change, { answered });
    };
    const attributes = states.map((state, s) => ({
      id: `${key}:${s}`,
      "aria-label": [...labels, state].join(", "),
      disabled: Boolean(readOnly) && "",
    }));
    const pattern = labels.map((label, k) => `${parents[k].name}: ${label}`).join(", ");
    const boxes = this.makeBoxes(key, `(${pattern}) → [${states.join(", ")}]`, attributes, {
      send: sender(false),
      isRow: true,
    });
    const button = (name, text, act) => {
      const onclick = () => {
        boxes.inputs[states.length - 1].focus();
        act();
      };
      return make("button", { id: `${key}-${name}`, onclick }, text);
    };
    const fixes = [
      button("rescale", "Scale this row to sum to 1", () => boxes.enter(sender(true))),
      button("drop", "Put it back", () => boxes.drop()),
    ];
    this.updates.push((node) => {
      fixes.forEach((fix) => (fix.hidden = !boxes.typed || boxes.typed.messages.length === 0));
      boxes.show(node.cells.rows[r].p.map(short));
    });
    const notes = [this.source((node) => node.cells.rows[r]), this.place(key), ...fixes];
    const below = make("td", { colspan: given.length + states.length }, notes);
    return [
      make("tr", {}, wrapEach("th", labels), wrapEach("td", boxes.inputs)),
      make("tr", { class: "below" }, below),
    ];
  }

  cells() {
    const { parents, states, cells } = this.node;
    const names = [...parents.map((parent) => parent.name), ...states];
    const rows = cells.rows.map((row, r) => this.cellRow(row, r));
    return makePart("Written table", "each row sums to 1", makeTable("cells", names, rows));
  }
}
