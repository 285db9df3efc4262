"use strict";

// Letter case and accents do not matter in a search.
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const field = document.getElementById("find-text");
const entries = Array.from(document.querySelectorAll("[data-find]"), (element) => ({
  element,
  text: fold(element.dataset.find),
}));

function search() {
  const words = fold(field.value).split(/\s+/).filter(Boolean);
  for (const { element, text } of entries) {
    element.hidden = !words.every((word) => text.includes(word));
  }
  for (const section of document.querySelectorAll(".searched")) {
    section.hidden = words.length > 0 && !section.querySelector("[data-find]:not([hidden])");
  }
  document.body.classList.toggle("searching", words.length > 0);
  const found = document.querySelectorAll("article:not([hidden])").length;
  document.getElementById("find-count").value = words.length ? `${found} found` : "";
}

field.addEventListener("input", () => {
  search();
  window.scrollTo(0, 0);
});

// A link may lead to what the search has hidden.
document.addEventListener("click", (event) => {
  if (field.value && event.target.closest("a")) {
    field.value = "";
    search();
  }
});

// Pointing at a box of the network lights its arrows and its neighbours.
function light(network, box) {
  network.querySelectorAll(".lit").forEach((element) => element.classList.remove("lit"));
  if (!box) return;
  const id = box.dataset.box;
  box.classList.add("lit");
  for (const arrow of network.querySelectorAll(`[data-from="${id}"], [data-to="${id}"]`)) {
    arrow.classList.add("lit");
    for (const end of [arrow.dataset.from, arrow.dataset.to]) {
      network.querySelector(`[data-box="${end}"]`).classList.add("lit");
    }
  }
}

for (const network of document.querySelectorAll(".network")) {
  network.addEventListener("pointerover", (event) => light(network, event.target.closest(".box")));
  network.addEventListener("pointerleave", () => light(network, null));
}
