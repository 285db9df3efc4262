// The editor's page. Every number and picture on it comes from the server.
import { Connection } from "./api.js";
import { Panel } from "./controls.js";
import { byId, listReach, make, redraw } from "./dom.js";
import { makePatch } from "./patch.js";

const POLL_MILLISECONDS = 700;
const ROWS_WITHOUT_SLICING = 18;
const SHORTCUTS = { "ctrl+s": "save", "ctrl+y": "redo", "ctrl+z": "undo" };
const KINDS = { group: "Groups", skill: "Skills", item: "Items" };
const FRESH_CHOICES = { apart: false, in_rubric: false, held: [] };

let name = new URLSearchParams(location.hash.slice(1)).get("node") || "";
let choices = FRESH_CHOICES;
let nodes = [];
let state = {}; // the last reply

const connection = new Connection(receive, showFailure);
const send = (action, more, gesture) =>
  connection.send({ action, node: name, ...choices, ...more }, gesture);
const panel = new Panel(byId("controls"), {
  change: (change, gesture) => send("change", { change }, gesture),
  choose(more) {
    choices = { ...choices, ...more };
    send("view");
  },
  isWaiting: () => connection.queue.some(({ request }) => request.action === "change"),
});

function showFailure(text) {
  byId("failure").hidden = !text;
  byId("failure").textContent = text || "";
}

function showNodes() {
  const words = byId("find").value.toLowerCase().split(/\s+/);
  const warned = new Set((state.warnings || []).map((warning) => warning.node));
  redraw(byId("nodes"), [state.reading, words, [...warned]], () => {
    const groups = new Map();
    for (const node of nodes) {
      const text = `${node.name} ${node.title || ""}`.toLowerCase();
      if (!words.every((word) => text.includes(word))) continue;
      const label = node.task || KINDS[node.kind];
      const key = node.task ? `task ${label}` : label;
      if (!groups.has(key)) groups.set(key, make("optgroup", { label }));
      const shown = node.short_name + (warned.has(node.name) ? " ⚠" : "");
      groups.get(key).append(make("option", { value: node.name, title: node.title }, shown));
    }
    return [...groups.values()];
  });
  if (byId("nodes").value !== name) byId("nodes").value = name;
}

function showHeld({ name: owner, parents, n_rows: rows }) {
  const hold = () => {
    const selects = [...byId("held").querySelectorAll("select")];
    panel.host.choose({ held: selects.map((select) => select.selectedIndex - 1) });
  };
  const menu = (parent) => {
    const options = ["all", ...parent.states].map((text) => make("option", {}, text));
    return make("label", {}, parent.name, make("select", { onchange: hold }, options));
  };
  const sliced = rows > ROWS_WITHOUT_SLICING ? parents : [];
  redraw(byId("held"), [owner, state.reading], () => sliced.map(menu));
  byId("held")
    .querySelectorAll("select")
    .forEach((select, k) => (select.selectedIndex = parents[k].held + 1));
}

function showNode(node, request) {
  redraw(byId("heading"), [node.name, state.reading], () => [
    make(
      "h2",
      {},
      make("span", { class: `kind ${node.kind}` }, node.kind),
      ` ${node.title || node.name} `,
      node.title && make("span", { class: "name" }, node.name)
    ),
    node.description && make("p", { class: "description faint" }, node.description),
  ]);
  if (request.action === "change") panel.refusal = state.refusal || [];
  const warnings = state.warnings.filter((warning) => warning.node === node.name);
  // Steps that are shown apart stay so, even if a slider passes the value at which they agree.
  if (node.steps_differ) choices = { ...choices, apart: true };
  panel.show(node, request, warnings, state.calibration);
  showHeld(node);
  // The server has escaped the users' text in these two.
  byId("chart").innerHTML = node.chart;
  byId("table").innerHTML = node.table;
  byId("table").hidden = Boolean(node.cells);
  byId("editor").classList.toggle("written", Boolean(node.cells));
}

function showFrame(saved) {
  const title = state.title || "pnet edit";
  document.title = `${state.patch ? "• " : ""}${title}`;
  byId("title").textContent = title;
  byId("path").textContent = state.path;
  byId("status").value = state.patch ? "Not saved" : saved ? "Saved" : "";
  byId("undo").disabled = !state.can_undo;
  byId("redo").disabled = !state.can_redo;
  byId("save").disabled = !state.patch || state.conflict;
  byId("conflict").hidden = !state.conflict;
  byId("editor").hidden = !state.node;
  byId("notice").hidden = Boolean(state.node);
  byId("notice-title").textContent = state.errors ? "The model has errors" : "There are no nodes";
  byId("errors").textContent = state.errors || "";
  showFailure(state.failure || state.unreadable);
  const reached = state.changed && state.changed.count > 0;
  byId("changed").textContent = reached ? `reaches ${listReach(state.changed)}` : "";
  redraw(byId("patch"), state.patch, () => makePatch(state.patch));
}

function receive(reply, request) {
  if (reply.reading !== state.reading) nodes = reply.nodes || [];
  if (!["change", "view", "save"].includes(request.action) || reply.failure) panel.forget();
  state = reply;
  showFrame(request.action === "save" && !reply.failure);
  // The user may have picked another node since.
  if (reply.node && request.node === name) {
    name = reply.node.name;
    showNode(reply.node, request);
  }
  showNodes();
}

function pick(picked) {
  name = picked;
  choices = FRESH_CHOICES;
  history.replaceState(null, "", `#${new URLSearchParams({ node: name })}`);
  send("view");
}

for (const action of ["undo", "redo", "save", "replay", "discard"]) {
  byId(action).addEventListener("click", () => send(action));
}
byId("nodes").addEventListener("change", ({ target }) => target.value && pick(target.value));
byId("find").addEventListener("input", showNodes);
byId("find").addEventListener("keydown", (event) => {
  const [first] = byId("nodes").options;
  if (!first || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  byId("nodes").focus();
  pick(first.value);
});

document.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + (event.key || "").toLowerCase();
  const action = key === "ctrl+z" && event.shiftKey ? "redo" : SHORTCUTS[key];
  if (event.target === byId("find") && action !== "save") return;
  // Leaving a number box finishes the number in it.
  if (action === "save" && event.target.type === "number") {
    event.target.blur();
    event.target.focus();
  }
  if (action) send(action);
  else if (key === "/") byId("find").select();
  else return;
  event.preventDefault();
});

setInterval(() => connection.busy || send("poll"), POLL_MILLISECONDS);
send("view");
