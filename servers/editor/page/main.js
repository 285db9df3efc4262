// The editor's page. Every number and picture on it comes from the server.
import { Connection } from "./api.js";
import { makeClashes } from "./clashes.js";
import { Panel } from "./controls.js";
import { byId, listReach, make, redraw } from "./dom.js";
import { makePatch } from "./patch.js";
import { unfinished } from "./typing.js";

const POLL_MILLISECONDS = 700;
const ROWS_WITHOUT_SLICING = 18;
const SHORTCUTS = { "ctrl+s": "save", "ctrl+y": "redo", "ctrl+z": "undo" };
const KINDS = { group: "Groups", skill: "Skills", item: "Items" };
const FRESH_CHOICES = { apart: false, in_rubric: false, held: [] };

const address = new URLSearchParams(location.hash.slice(1));
let name = address.get("node") || "";
let choices = { ...FRESH_CHOICES, in_rubric: address.has("rubric") };
let nodes = [];
let state = {}; // the last reply
let isSaved = false; // by the last thing that the user did
let isSaveAsked = false; // since there was last nothing unfinished
let clashes = [];
let sides = {}; // that the user has taken in those

const connection = new Connection(receive, showFailure);
const send = (action, more, how) =>
  connection.send({ action, node: name, ...choices, ...more }, how);
const panel = new Panel(byId("controls"), {
  change: (change, how) => send("change", { change }, how),
  choose: (more) => view(name, { ...choices, ...more }),
  isChanging: () => connection.isChanging,
  typed: showStatus,
});

// The address holds the node and where its changes go, so that a reload keeps both.
function view(picked, chosen = FRESH_CHOICES) {
  name = picked;
  choices = chosen;
  const kept = { node: name, ...(choices.in_rubric && { rubric: "yes" }) };
  history.replaceState(null, "", `#${new URLSearchParams(kept)}`);
  send("view");
}

const hasUnsaved = () => Boolean(state.patch) || unfinished.size > 0 || connection.isChanging;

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
  byId("no-match").hidden = nodes.length === 0 || byId("nodes").options.length > 0;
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

function showStatus() {
  const isUnsaved = hasUnsaved();
  if (unfinished.size === 0) isSaveAsked = false;
  document.title = `${isUnsaved ? "• " : ""}${byId("title").textContent}`;
  byId("status").value = isUnsaved ? "Not saved" : isSaved ? "Saved" : "";
  byId("save").disabled = !isUnsaved || state.conflict;
  byId("unfinished").hidden = !isSaveAsked || connection.isChanging;
  byId("unfinished-names").textContent = [...unfinished.keys()].join("; ");
}

function showConflict() {
  byId("conflict").hidden = !state.conflict;
  byId("merge").disabled = clashes.some(({ id }) => !sides[id]);
  redraw(byId("clashes"), clashes, () =>
    clashes.length ? makeClashes(clashes, sides, showConflict) : []
  );
}

function showFrame() {
  byId("title").textContent = state.title || "pnet edit";
  byId("path").textContent = state.path;
  byId("undo").disabled = !state.can_undo;
  byId("redo").disabled = !state.can_redo;
  byId("recovered").hidden = !state.recovered;
  showStatus();
  showConflict();
  if (!state.node) panel.leave();
  byId("editor").hidden = !state.node;
  byId("notice").hidden = Boolean(state.node);
  byId("notice-title").textContent = state.errors ? "The model has errors" : "There are no nodes";
  byId("errors").textContent = state.errors || "";
  showFailure(state.failure || state.unreadable || state.recovery_failure);
  const reached = state.changed && state.changed.count > 0;
  byId("changed").textContent = reached ? `reaches ${listReach(state.changed)}` : "";
  redraw(byId("patch"), state.patch, () => makePatch(state.patch));
}

function receive(reply, request) {
  if (reply.reading !== state.reading) nodes = reply.nodes || [];
  if (!["change", "view", "save"].includes(request.action) || reply.failure) panel.forget();
  if (reply.revision !== state.revision) isSaved = request.action === "save" && !reply.failure;
  if (!reply.conflict) sides = {};
  clashes = reply.clashes || (reply.conflict && request.action !== "merge" ? clashes : []);
  state = reply;
  showFrame();
  // The user may have picked another node since.
  if (reply.node && request.node === name) {
    name = reply.node.name;
    showNode(reply.node, request);
  }
  showNodes();
}

// Undo and Redo go to the node that they change, so that neither is done unseen.
function travel(action) {
  const changed = state[`node_to_${action}`];
  if (changed && changed !== name && !connection.isChanging) view(changed);
  send(action);
}

function save() {
  isSaveAsked = true;
  send("save");
}

// The node of just that name, or else the first that is listed.
function bestMatch() {
  const wanted = byId("find").value.trim().toLowerCase();
  const named = (key) => nodes.find((node) => node[key].toLowerCase() === wanted);
  const exact = named("name") || named("short_name");
  const [first] = byId("nodes").options;
  return exact ? exact.name : first && first.value;
}

const BUTTONS = {
  undo: () => travel("undo"),
  redo: () => travel("redo"),
  save,
  merge: () => send("merge", { sides }),
  discard: () => send("discard"),
  forget: () => send("discard"),
  "drop-typing": () => {
    unfinished.clear();
    view(name, choices);
  },
};
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", act);

byId("nodes").addEventListener("change", ({ target }) => target.value && view(target.value));
byId("find").addEventListener("input", showNodes);
byId("find").addEventListener("keydown", (event) => {
  const match = ["Enter", "ArrowDown"].includes(event.key) && bestMatch();
  if (!match) return;
  event.preventDefault();
  byId("nodes").focus();
  view(match);
});

// From within a number box, the keys for Undo and Redo reach no other node.
function mayAct(action, target) {
  if (action === "save" || !target.matches("input.number") || connection.isChanging) return true;
  return state[`node_to_${action}`] === name;
}

document.addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + (event.key || "").toLowerCase();
  const action = key === "ctrl+z" && event.shiftKey ? "redo" : SHORTCUTS[key];
  if (event.target === byId("find") && action !== "save") return;
  if (!action && key !== "/") return;
  event.preventDefault();
  if (!action) byId("find").select();
  else if (mayAct(action, event.target)) BUTTONS[action]();
});

window.addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());

setInterval(() => connection.busy || send("poll"), POLL_MILLISECONDS);
send("view");
