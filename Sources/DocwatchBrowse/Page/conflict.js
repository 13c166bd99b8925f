// Settling one conflict or overwrite.
import { act } from "./actions.js";
import { here, link } from "./address.js";
import { get } from "./api.js";
import { byline, kindTag } from "./conflicts.js";
import { loadDiff } from "./diff.js";
import { button, fill, make, pathLabel } from "./dom.js";
import { overlapEditor, savedDraft } from "./overlaps.js";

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
        ? "These two can only be taken whole: they are not Unicode text with ordinary line ends, or too large to edit here."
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

/**
 * For a conflict that has gone while a person was typing its result.
 * @param {Draft} draft
 * @param {string} reason
 */
function orphanedDraft({ text }, reason) {
  return [
    make("h1", {}, make("label", { for: "result" }, "What you had typed")),
    make("p", { class: "banner", role: "alert" }, `${reason} Your text has not been saved. Copy it if you need it.`),
    make("textarea", { id: "result", readonly: true, rows: 12 }, text),
  ];
}

/** @returns {View} */
export function conflictView() {
  const body = make("div");
  const changed = make(
    "p",
    { class: "banner", role: "alert", hidden: true },
    "A side has changed since you opened this. Saving keeps that change too, or else is refused. ",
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
        button(summary.copy ? "Take the copy whole" : "Take the overwritten version whole", settle("theirs")),
      ),
    );
  }

  async function update() {
    const { id = "" } = here().query;
    /** @type {Dispute} */
    let dispute;
    try {
      dispute = await get("dispute", { id });
    } catch (error) {
      const draft = savedDraft(id);
      if (!draft) throw error;
      shown = undefined;
      return fill(body, orphanedDraft(draft, /** @type {Error} */ (error).message));
    }
    if (!shown || shown.summary.id !== dispute.summary.id) {
      shown = dispute;
      await show(dispute);
    }
    changed.hidden = shown.mineHash === dispute.mineHash && shown.theirsHash === dispute.theirsHash;
  }

  return { element: body, update };
}
