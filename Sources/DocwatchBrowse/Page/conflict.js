// Settling one conflict or overwrite.
import { act } from "./actions.js";
import { here, link } from "./address.js";
import { get } from "./api.js";
import { byline, kindTag, otherName } from "./conflicts.js";
import { loadDiff } from "./diff.js";
import { button, fill, make, pathLabel } from "./dom.js";
import { overlapEditor } from "./overlaps.js";

/**
 * For sides that can only be taken whole.
 * @param {Dispute} dispute
 */
async function wholeSides({ summary, mineHash, mineVersion, theirsVersion }) {
  return [
    make(
      "p",
      {},
      mineHash
        ? "These two can only be taken whole: they are not Unicode text, or too large to edit here."
        : "The file has been deleted since.",
    ),
    make(
      "p",
      { class: "faint" },
      `Before is what is in the file (${byline(summary.mine)}). After is the other (${byline(summary.theirs)}).`,
    ),
    theirsVersion ? make("div", { class: "card" }, await loadDiff({ from: mineVersion, to: theirsVersion })) : false,
  ];
}

/** @returns {View} */
export function conflictView() {
  const body = make("div");
  const changed = make(
    "p",
    { class: "banner", role: "alert", hidden: true },
    "The file has changed since you opened this. Saving keeps that change too, or tells you if it is in the same place. ",
    button(
      "Show the sides as they are now",
      () => {
        shown = undefined;
        return update();
      },
      { class: "small" },
    ),
  );
  /**
   * It stays as it is while a person works on it.
   * @type {Dispute | undefined}
   */
  let shown;

  /** @param {Dispute} dispute */
  async function show(dispute) {
    const { summary, mineHash, theirsHash, parts, canBeUndone } = dispute;
    const editor = parts && overlapEditor(dispute, parts);
    /** @param {string} choice */
    const settle = (choice) => async () => {
      const sides = editor && choice === "text" ? editor.result() : { mineHash, theirsHash };
      if (!(await act("settle", { id: summary.id, choice, ...sides }))) return;
      if (editor) editor.forget();
      location.assign(link("conflicts"));
    };
    fill(
      body,
      make("h1", {}, pathLabel(summary.path), kindTag(summary)),
      changed,
      editor ? editor.element : await wholeSides(dispute),
      !canBeUndone &&
        make("p", { class: "banner" }, "This file is ignored, so history has neither side, and this cannot be undone."),
      make(
        "div",
        { class: "toolbar" },
        editor && button("Save the result", settle("text"), { class: "primary" }),
        button(mineHash ? "Keep the file as it is" : "Leave it deleted", settle("mine")),
        button(`Take all that is ${otherName(summary).toLowerCase()}`, settle("theirs")),
      ),
    );
  }

  async function update() {
    const dispute = await get("dispute", { id: here().query.id });
    if (!shown || shown.summary.id !== dispute.summary.id) {
      shown = dispute;
      await show(dispute);
    }
    changed.hidden = shown.mineHash === dispute.mineHash && shown.theirsHash === dispute.theirsHash;
  }

  return { element: body, update };
}
