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
  return text || (choice === "theirs" ? theirs : choice === "both" ? mine + theirs : mine);
}

/**
 * The text that a person has typed is kept in the tab, through a reload too, until `forget` is called.
 * @param {DisputeSummary} summary
 * @param {Part[]} parts
 */
export function overlapEditor(summary, parts) {
  const draftKey = `draft ${summary.id}`;
  const choices = parts.map(() => "mine");
  const assembled = () => parts.map((part, index) => chosenText(part, choices[index])).join("");
  const result = make("textarea", { id: "result", spellcheck: "false", rows: 12 });
  const overlaps = parts.flatMap((part, index) => (part.text === undefined ? [index] : []));

  const cards = overlaps.map((index, position) => {
    const { base, mine = "", theirs = "" } = parts[index];
    const labels = { mine: "Keep the file’s", theirs: "Take the other", both: "Both" };
    const options = Object.entries(labels).map(([value, label]) => {
      const change = () => {
        choices[index] = value;
        result.value = assembled();
      };
      return make(
        "label",
        { class: "check" },
        make("input", { type: "radio", name: `overlap-${index}`, value, checked: value === "mine", change }),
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
        base !== undefined && sideBox("Before", "What both started from", base),
        sideBox("In the file", byline(summary.mine), mine),
        sideBox(otherName(summary), byline(summary.theirs), theirs),
      ),
    );
  });

  const forget = () => sessionStorage.removeItem(draftKey);
  const note = make(
    "p",
    { class: "faint" },
    "You have edited the result, so the choices above are off. ",
    button(
      "Discard my edit",
      () => {
        forget();
        show();
        result.focus();
      },
      { class: "small" },
    ),
  );
  function show() {
    const draft = sessionStorage.getItem(draftKey);
    if (draft !== result.value) result.value = draft === null ? assembled() : draft;
    note.hidden = draft === null;
    for (const card of cards) card.disabled = draft !== null;
  }
  result.addEventListener("input", () => {
    sessionStorage.setItem(draftKey, result.value);
    show();
  });
  show();

  const intro = overlaps.length
    ? `All else is merged, and ${counting(overlaps.length, "place")} ${overlaps.length > 1 ? "need" : "needs"} your choice.`
    : "The two edits do not overlap. The result has both.";
  const element = make(
    "div",
    {},
    make("p", {}, intro),
    cards,
    make("h2", {}, make("label", { for: "result" }, "Result")),
    result,
    note,
  );
  return { element, text: () => result.value, forget };
}
