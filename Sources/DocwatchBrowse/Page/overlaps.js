// Choosing a side in each overlap of a conflict, and editing the result.
import { byline, otherName } from "./conflicts.js";
import { button, make } from "./dom.js";
import { counting } from "./words.js";

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {string} text
 */
function sideBox(title, subtitle, text) {
  return make(
    "div",
    { class: "version" },
    make("h3", {}, title),
    make("p", { class: "faint" }, subtitle),
    text ? make("pre", {}, text) : make("pre", { class: "faint" }, "(nothing)"),
  );
}

/**
 * @param {Part} part
 * @param {string} choice
 */
function chosenText({ text, mine = "", theirs = "" }, choice) {
  const both = mine + (mine && theirs && !mine.endsWith("\n") ? "\n" : "") + theirs;
  return text || (choice === "theirs" ? theirs : choice === "both" ? both : mine);
}

/**
 * What has been typed as a conflict's result in this tab.
 * @param {string} id
 * @returns {Draft | null}
 */
export function savedDraft(id) {
  return JSON.parse(sessionStorage.getItem(`draft ${id}`) || "null");
}

/**
 * The text that a person has typed is kept in the tab, through a reload too, until `forget` is called. So are the
 * hashes of the sides that it was typed on: what has been saved since then is not theirs to replace unseen.
 * @param {Dispute} dispute
 * @param {Part[]} parts
 */
export function overlapEditor({ summary, mineHash, theirsHash, isBaseInferred }, parts) {
  const draftKey = `draft ${summary.id}`;
  let draft = savedDraft(summary.id);
  // A choice is kept for as long as its overlap reads the same.
  const choiceKey = (/** @type {Part} */ part) => `choice ${summary.id} ${JSON.stringify([part.mine, part.theirs])}`;
  const choices = parts.map((part) => sessionStorage.getItem(choiceKey(part)) || "mine");
  const assembled = () => parts.map((part, index) => chosenText(part, choices[index])).join("");
  const result = make("textarea", { id: "result", spellcheck: "false", rows: 12 });
  const overlaps = parts.flatMap((part, index) => (part.text === undefined ? [index] : []));

  const cards = overlaps.map((index, position) => {
    const { base, mine = "", theirs = "" } = parts[index];
    const labels = { mine: "Keep what is in the file", theirs: "Take the other", both: "Both" };
    const options = Object.entries(labels).map(([value, label]) => {
      const change = () => {
        choices[index] = value;
        result.value = assembled();
        sessionStorage.setItem(choiceKey(parts[index]), value);
      };
      return make(
        "label",
        { class: "check" },
        make("input", { type: "radio", name: `overlap-${index}`, value, checked: value === choices[index], change }),
        label,
      );
    });
    const name = `Overlap ${position + 1} of ${overlaps.length}`;
    return make(
      "fieldset",
      { class: "card overlap", "aria-label": name },
      make("header", {}, make("h2", { class: "grow" }, name), options),
      make(
        "div",
        { class: "sides" },
        base !== undefined &&
          sideBox("Before", `What both ${isBaseInferred ? "seem to have" : "have"} started from`, base),
        sideBox("In the file", byline(summary.mine), mine),
        sideBox(otherName(summary), byline(summary.theirs), theirs),
      ),
    );
  });

  /** @param {Draft | null} next */
  function keep(next) {
    draft = next;
    show();
    sessionStorage.setItem(draftKey, JSON.stringify(draft));
  }
  /**
   * @param {string} label
   * @param {() => Draft | null} next
   */
  function draftButton(label, next) {
    const action = () => {
      result.focus();
      keep(next());
    };
    return button(label, action, { class: "small" });
  }
  const onShownSides = () => ({ mineHash, theirsHash, text: result.value });
  const current = () => ({ ...onShownSides(), ...draft, text: result.value });
  const note = make(
    "p",
    { class: "faint" },
    "You have edited the result, so the choices above are off. ",
    draftButton("Discard my edit", () => null),
  );
  const outdated = make(
    "p",
    { class: "banner" },
    "You typed this before the last change above. Saving keeps that change too, or else is refused. ",
    draftButton("Let my text replace that change", onShownSides),
  );
  function show() {
    const text = draft ? draft.text : assembled();
    if (result.value !== text) result.value = text;
    note.hidden = !draft;
    outdated.hidden = !draft || (draft.mineHash === mineHash && draft.theirsHash === theirsHash);
    for (const card of cards) card.disabled = Boolean(draft);
  }
  result.addEventListener("input", () => keep(current()));
  show();

  const intro = overlaps.length
    ? `All else is merged, and ${counting(overlaps.length, "place")} ${overlaps.length > 1 ? "need" : "needs"} your choice.`
    : `The two edits do not overlap${isBaseInferred ? ", going by a guess at what both started from" : ""}. The result has both.`;
  const element = make(
    "div",
    {},
    make("p", {}, intro),
    cards,
    make("h2", {}, make("label", { for: "result" }, "Result")),
    result,
    note,
    outdated,
  );
  const forget = () => [draftKey, ...parts.map(choiceKey)].forEach((key) => sessionStorage.removeItem(key));
  return { element, result: current, forget };
}
