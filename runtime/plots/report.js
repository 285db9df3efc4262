// What the report shows: the matches of a search, a page at a time if the cards are packed.
"use strict";

const main = document.querySelector("main");
const field = document.getElementById("find-text");
const PAGE = main.classList.contains("packed") ? 100 : Infinity;

// Letter case and accents do not matter in a search.
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const spell = (number) => number.toLocaleString("en");
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Packs

async function unpack({ script, cards }) {
  const bytes = Uint8Array.from(atob(script.text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new window.DecompressionStream("deflate"));
  const insides = (await new Response(stream).text()).split("\0");
  cards.forEach((card, i) => (card.innerHTML = insides[i]));
}

// A pack follows the empty cards that it fills.
const packOf = new Map();
let unfilled = { cards: [] };
for (const element of main.querySelectorAll("article:empty, .pack")) {
  if (element.matches(".pack")) {
    unfilled.script = element;
    unfilled = { cards: [] };
  } else {
    unfilled.cards.push(element);
    packOf.set(element, unfilled);
  }
}

function fill(card) {
  const pack = packOf.get(card);
  return pack && (pack.filled = pack.filled || unpack(pack));
}

// Chapters

const chapters = Array.from(main.querySelectorAll(":scope > .searched"), (section) => {
  const entries = Array.from(section.querySelectorAll("[data-find]"));
  const chapter = { section, entries, texts: entries.map((entry) => fold(entry.dataset.find)) };
  chapter.pagers = [create("p", { className: "pager" }), create("p", { className: "pager" })];
  section.firstElementChild.after(chapter.pagers[0]);
  section.append(chapter.pagers[1]);
  return chapter;
});

function turnButton(chapter, textContent, start) {
  const onclick = async () => {
    chapter.start = start;
    await show(chapter);
    chapter.section.querySelector(".tall")?.scrollTo(0, 0);
    chapter.section.scrollIntoView();
  };
  const disabled = start < 0 || start >= chapter.found.length;
  return create("button", { textContent, onclick, disabled });
}

function show(chapter) {
  const { section, entries, found, start } = chapter;
  const shown = new Set(found.slice(start, start + PAGE));
  for (const entry of entries) entry.hidden = !shown.has(entry);
  for (const part of [section, ...section.querySelectorAll(".searched")]) {
    part.hidden = !part.querySelector("[data-find]:not([hidden])");
  }
  for (const pager of chapter.pagers) {
    pager.hidden = found.length <= PAGE;
    pager.replaceChildren(
      `Only ${spell(start + 1)} to ${spell(start + shown.size)} of ${spell(found.length)}`,
      turnButton(chapter, "Previous", start - PAGE),
      turnButton(chapter, "Next", start + PAGE),
    );
  }
  return Promise.all(Array.from(shown, fill));
}

const countCards = (list) =>
  chapters.flatMap((chapter) => chapter[list]).filter((entry) => entry.matches("article")).length;

// `starts` has each chapter's first match to show.
function search(query, starts = []) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  chapters.forEach((chapter, c) => {
    const matches = (_, i) => words.every((word) => chapter.texts[i].includes(word));
    Object.assign(chapter, { found: chapter.entries.filter(matches), start: starts[c] ?? 0 });
  });
  const found = spell(countCards("found"));
  Object.assign(document.getElementById("find-note"), {
    hidden: !words.length,
    textContent: `This is only a part of the report: the ${found} of its ` +
      `${spell(countCards("entries"))} entries that match “${query.trim()}”.`,
  });
  document.getElementById("find-count").value = words.length ? `${found} found` : "";
  document.body.classList.toggle("searching", words.length > 0);
  if (field.value !== query) field.value = query;
  return Promise.all(chapters.map(show));
}

field.addEventListener("input", () => {
  search(field.value);
  window.scrollTo(0, 0);
});

// Links

// Cards have a guessed height until a frame after they come into sight, which moves the rest.
function scrollSteadily(scroll, frames = 3) {
  scroll();
  if (frames) requestAnimationFrame(() => scrollSteadily(scroll, frames - 1));
}

// A link may lead to what the search has hidden, or to another page of a chapter.
async function reveal(hash) {
  const target = hash && document.getElementById(decodeURIComponent(hash.slice(1)));
  const entry = target && (target.matches("article") ? target : target.querySelector("article"));
  const starts = chapters.map(({ entries, start }) => {
    const index = entries.indexOf(entry);
    if (index >= 0) return index - (index % PAGE);
    return field.value ? 0 : start;
  });
  await search("", starts);
  main.hidden = false;
  if (target) scrollSteadily(() => target.scrollIntoView());
}

// For each link that was followed, a function that returns to how the page stood.
const returns = new Map();

function remember(link) {
  const [query, starts] = [field.value, chapters.map((chapter) => chapter.start)];
  const box = link.closest(".scroll, .picture, .users");
  const [y, boxX, boxY] = [window.scrollY, box?.scrollLeft, box?.scrollTop];
  const top = link.getBoundingClientRect().top;
  const key = Date.now(); // a history outlives a reload
  returns.set(key, async () => {
    await search(query, starts);
    window.scrollTo(0, y);
    box?.scrollTo(boxX, boxY);
    scrollSteadily(() => window.scrollBy(0, link.getBoundingClientRect().top - top));
  });
  history.replaceState(key, "");
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const hash = new URL(link.getAttribute("href"), location.href).hash;
  remember(link);
  if (hash === location.hash) history.pushState(null, ""); // or the link would replace this entry
  reveal(hash);
});

// The browser's own scrolling comes first.
window.addEventListener("popstate", ({ state }) =>
  setTimeout(() => (returns.has(state) ? returns.get(state)() : reveal(location.hash))),
);
if (PAGE < Infinity) history.scrollRestoration = "manual"; // its place is on another page
reveal(location.hash);

// The bar grows as it wraps, and must not cover what a link leads to.
new ResizeObserver(([{ target }]) =>
  document.documentElement.style.setProperty("--bar", `${target.offsetHeight}px`),
).observe(document.querySelector("nav"));

