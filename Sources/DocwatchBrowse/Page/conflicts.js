// The list of conflicts and overwrites.
import { link } from "./address.js";
import { get } from "./api.js";
import { empty, fill, make, pathLabel, tag } from "./dom.js";
import { author, moment } from "./words.js";

/** @param {Side | undefined} side */
export function byline(side) {
  return side ? `${author(side.author)}, ${moment(side.time)}` : "author not known";
}

/**
 * What the side that is not in the file is called.
 * @param {DisputeSummary} dispute
 */
export function otherName(dispute) {
  return dispute.copy ? "In the copy" : "Overwritten";
}

/** @param {DisputeSummary} dispute */
export function kindTag(dispute) {
  return tag(dispute.copy ? "conflict" : "overwritten", "warning");
}

/** @param {DisputeSummary} dispute */
function disputeRow(dispute) {
  return make(
    "li",
    {},
    make(
      "a",
      { class: "row", href: link("conflict", { id: dispute.id }) },
      make("span", { class: "grow" }, pathLabel(dispute.path), kindTag(dispute)),
      make(
        "span",
        { class: "faint stack" },
        make("span", {}, `In the file: ${byline(dispute.mine)}`),
        make("span", {}, `${otherName(dispute)}: ${byline(dispute.theirs)}`),
      ),
    ),
  );
}

/** @returns {View} */
export function conflictsView() {
  const body = make("div");

  async function update() {
    const disputes = await get("disputes");
    fill(
      body,
      disputes.length
        ? [
            make(
              "p",
              { class: "faint" },
              "Each of these has an edit that is not in the file. Nothing is lost while it waits.",
            ),
            make("ul", { class: "card" }, disputes.map(disputeRow)),
          ]
        : empty(
            "Nothing to settle",
            "If two edits overlap, or a program saves over one that it has not seen, you can settle that here. ",
            make("a", { href: link("timeline") }, "Go to the timeline"),
            ".",
          ),
    );
  }

  return { element: make("div", {}, make("h1", {}, "Conflicts and overwrites"), body), update };
}
