// Making elements. Strings become text nodes, so users' text is never read as markup.

export const byId = (id) => document.getElementById(id);

// Properties that begin with "on" are handlers; all others are attributes, left out where false.
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

export const wrapEach = (tag, contents) => contents.map((content) => make(tag, {}, content));

export function makeTable(kind, headings, rows) {
  const head = make("thead", {}, make("tr", {}, wrapEach("th", headings)));
  return make("div", { class: "scroll" }, make("table", { class: kind }, head, rows));
}

export const makeMessage = ({ severity, message, hint }) =>
  make(
    "div",
    { class: `message ${severity}` },
    make("p", {}, message),
    hint && make("p", { class: "hint" }, hint)
  );

// The names of the nodes that a change reaches.
export function listReach({ count, names }) {
  return names.join(", ") + (count > names.length ? ` and ${count - names.length} more` : "");
}

// Rebuilds an element's children only if what they show has changed, which keeps the focus.
export function redraw(element, shown, makeChildren) {
  const text = JSON.stringify(shown);
  if (element.shown !== text) element.replaceChildren(...makeChildren().filter(Boolean));
  element.shown = text;
}
