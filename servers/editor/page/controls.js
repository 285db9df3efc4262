// The panel of controls, as the server describes it: see servers/editor/controls.h.
//
// It is built anew only when its shape changes. Otherwise each widget is given its new value, so
// that a drag or a half-typed number goes on undisturbed.
import { listReach, make, makeMessage, redraw } from "./dom.js";

// The parts of a node's description that are not its shape.
const VALUES = [
  ...["value", "origin", "written", "source", "chart", "table", "p", "unlearnt", "calibrated"],
  ...["marks", "can_tie", "steps_differ"],
];
const KEEPS_SHAPE =
  "Numbers from a sheet, a template, a group's list or shared(...) are saved where they are " +
  "written. The link, rules and parents of this node are changed in a text editor.";

const short = (number) => String(number.toPrecision ? Number(number.toPrecision(6)) : number);
const keyOf = ({ setting, step, parent, at, site }) =>
  (setting === "site" ? [setting, at, site] : [setting, step, parent]).join(":");
const wrapEach = (tag, contents) => contents.map((content) => make(tag, {}, content));

function makePart(title, note, contents) {
  const heading = title && make("h3", {}, title, note && make("span", { class: "name" }, note));
  return make("div", { class: "part" }, heading, contents);
}

function makeTable(kind, headings, rows) {
  const head = make("thead", {}, make("tr", {}, wrapEach("th", headings)));
  return make("div", { class: "scroll" }, make("table", { class: kind }, head, rows));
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
  groups
    ? groups.some(({ controls }) => controls.some(({ written }) => written !== undefined))
    : cells.rows.some(({ calibrated }) => calibrated);

export class Panel {
  // `host.change(change, gesture)` asks for a change, and `host.choose(choices)` for another view.
  constructor(root, host) {
    Object.assign(this, { root, host, shape: null, name: null, touched: null, refusal: [] });
    this.active = null; // the input that the user is dragging or typing in
    this.gesture = null;
  }

  show(node, choices, warnings, calibration) {
    const shape = JSON.stringify([node, choices.in_rubric], (key, value) =>
      VALUES.includes(key) ? undefined : value
    );
    if (node.name !== this.name) this.forget();
    Object.assign(this, { node, name: node.name, choices, warnings, calibration });
    if (shape !== this.shape) this.build();
    this.shape = shape;
    this.refresh();
  }

  // Ends whatever the user was in the middle of.
  forget() {
    Object.assign(this, { touched: null, refusal: [], active: null, gesture: null });
  }

  refresh() {
    this.updates.forEach((update) => update(this.node));
    // Messages stand beside the control that was last used, but warnings on a written table are
    // about several rows, and stand above it.
    const last = this.places.has(this.touched) ? this.touched : null;
    const errors = this.refusal.filter((message) => message.severity === "error");
    for (const [key, place] of this.places) {
      const messages = [
        ...(key === last ? errors : []),
        ...(key === (this.node.cells ? null : last) ? this.warnings : []),
      ];
      redraw(place, messages, () => messages.map(makeMessage));
    }
  }

  build() {
    const { node } = this;
    const focused = this.root.contains(document.activeElement) && document.activeElement.id;
    Object.assign(this, { updates: [], places: new Map(), active: null });
    const groups = (node.groups || []).map((group, g) => this.group(group, g));
    const parts = [this.place(null), this.notes(), node.rubric && this.scope(), groups.shift()];
    parts.push(node.grid && this.grid(), node.groups && this.tie(), ...groups);
    parts.push(node.cells && this.cells());
    this.root.replaceChildren(...parts.filter(Boolean));
    const again = focused && document.getElementById(focused);
    if (again) again.focus();
  }

  notes() {
    const calibrated = make(
      "p",
      { id: "calibrated", class: "message note" },
      `Values marked calibrated come from ${this.calibration}. Your change wins over them: `,
      "it goes into the source, and the sheet's row is passed by until the next fit."
    );
    this.updates.push((node) => {
      if (!this.active) calibrated.hidden = !isCalibrated(node); // or a slider would jump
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

  ask(key, change, gesture = null) {
    this.touched = key;
    this.host.change(change, gesture);
  }

  // The handlers of a slider or number box. A slider sends each value that it passes, and a box
  // only a finished one. Once the user lets go, either shows what was accepted.
  live(onValue) {
    const send = ({ valueAsNumber: value }) => Number.isFinite(value) && onValue(value);
    const release = () => {
      this.active = this.gesture = null;
      this.host.choose({});
    };
    return {
      oninput: ({ target }) => {
        if (this.active !== target) this.gesture = Symbol("gesture");
        this.active = target;
        if (target.type === "range") send(target);
      },
      onchange: ({ target }) => target.type === "number" && send(target),
      onpointerup: ({ target }) => this.active === target && target.type === "range" && release(),
      onblur: ({ target }) => this.active === target && release(),
    };
  }

  set(input, value) {
    if (input !== this.active) input.value = value;
  }

  slider(control, key, read) {
    const [low, high, step] = control.range;
    const live = this.live((value) => this.ask(key, { ...control.change, value }, this.gesture));
    const named = {
      "aria-labelledby": `${key}-group ${key}-label`,
      disabled: Boolean(control.read_only) && "",
    };
    const range = make("input", { id: key, type: "range", step, ...named, ...live });
    const box = make("input", { id: `${key}-box`, type: "number", step: "any", ...named, ...live });
    this.updates.push((node) => {
      const { value } = read(node);
      const finite = typeof value === "number";
      if (range !== this.active) {
        range.min = finite && value < low && low < 0 ? Math.floor(value) : low;
        range.max = finite && value > high && high > 1 ? Math.ceil(value) : high;
      }
      this.set(range, finite ? value : value === "∞" ? high : low);
      this.set(box, finite ? short(value) : "");
      box.placeholder = finite ? "" : value;
    });
    return [range, box];
  }

  choice(control, key, read) {
    const { options } = control;
    const onchange = () =>
      this.ask(key, { ...control.change, value: options[select.selectedIndex].value });
    const select = make(
      "select",
      { id: key, "aria-labelledby": `${key}-group ${key}-label`, onchange },
      options.map((option) => make("option", {}, option.label))
    );
    select.disabled = control.read_only;
    const summary = make("small", { class: "summary" });
    this.updates.push((node) => {
      select.selectedIndex = options.findIndex((option) => option.value === read(node).value);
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
      const widget = this[control.range ? "slider" : "choice"](control, key, read);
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
      if (!this.active) part.hidden = !node.can_tie;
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
      this.updates.push((node) =>
        boxes.forEach((box, k) => (box.checked = node.grid.rows[r].marks.includes(k)))
      );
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
    const send = (rescale, gesture) => {
      const value = boxes.map((box) => box.valueAsNumber || 0);
      this.ask(key, { setting: "row", row, value, rescale, in_rubric: cells.in_rubric }, gesture);
    };
    const live = this.live(() => send(false, this.gesture));
    const boxes = states.map((state, s) =>
      make("input", {
        id: `${key}:${s}`,
        type: "number",
        step: "any",
        "aria-label": [...labels, state].join(", "),
        disabled: Boolean(readOnly) && "",
        ...live,
      })
    );
    const onclick = () => {
      boxes[boxes.length - 1].focus();
      send(true, null);
    };
    const fix = make("button", { id: `${key}-rescale`, onclick }, "Scale this row to sum to 1");
    this.updates.push((node) => {
      const unfinished = this.touched === key && this.refusal.length > 0;
      fix.hidden = !unfinished;
      if (unfinished || (this.touched === key && this.host.isWaiting())) return;
      boxes.forEach((box, s) => this.set(box, short(node.cells.rows[r].p[s])));
    });
    const notes = [this.source((node) => node.cells.rows[r]), this.place(key), fix];
    const below = make("td", { colspan: given.length + states.length }, notes);
    return [
      make("tr", {}, wrapEach("th", labels), wrapEach("td", boxes)),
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
