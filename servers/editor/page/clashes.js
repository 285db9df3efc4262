// The changes that a merge could not make, for the user to settle: see servers/editor/changes.h.
import { make, makeTable } from "./dom.js";

// `sides` takes the user's choices. What does not fit can only be dropped, but not unseen.
export function makeClashes(clashes, sides, chosen) {
  const option = (id, side, text) => {
    const onchange = () => {
      sides[id] = side;
      chosen();
    };
    const checked = sides[id] === side && "";
    const input = make("input", { type: "radio", name: id, value: side, checked, onchange });
    return make("td", {}, make("label", {}, input, text));
  };
  const rows = clashes.map(({ id, subject, name, mine, theirs, why_unfitting: why }) =>
    make(
      "tr",
      {},
      make("th", {}, subject, " ", make("code", {}, name)),
      why ? make("td", {}, mine) : option(id, "mine", mine),
      option(id, "theirs", why ? `Drop my change: ${why}` : theirs)
    )
  );
  return [
    make("p", {}, "Choose what to keep of these, and merge again. Your other changes are kept."),
    makeTable("clashes", ["", "Mine", "In the file"], rows),
  ];
}
