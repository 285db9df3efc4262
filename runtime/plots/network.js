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
  network.style.setProperty("--width", `${network.getAttribute("width")}px`);
  network.addEventListener("pointerover", (event) => light(network, event.target.closest(".box")));
  network.addEventListener("pointerleave", () => light(network, null));
}
