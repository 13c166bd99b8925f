import { act } from "./actions.js";
import { adjust, here, link } from "./address.js";
import { get } from "./api.js";
import { button, empty, field, fill, make, pathLabel, tag } from "./dom.js";
import { moreButton, queryBox } from "./lists.js";
import { counting, moment } from "./words.js";

/**
 * @param {string} text
 * @param {string} wanted
 */
function highlighted(text, wanted) {
  const pattern = new RegExp(`(${wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "iu");
  return text.split(pattern).map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
}

/**
 * @param {Found} found
 * @param {string} wanted
 */
function result({ path, version, line, text, came, went, isFileGone }, wanted) {
  const attributes = { class: "small", "data-key": `${version} ${line}` };
  const action = isFileGone
    ? button("Restore the file", () => act("restore", { version }), attributes)
    : button("Put it back", () => act("put-back", { version, line }), attributes);
  return make(
    "article",
    { class: "card found" },
    make(
      "header",
      {},
      make("a", { href: link("file", { of: version, from: version, to: version }) }, pathLabel(path), `:${line}`),
      went === undefined ? tag("in the file") : tag(isFileGone ? "file deleted" : "gone", "danger"),
      make(
        "span",
        { class: "faint grow" },
        went === undefined ? `since ${moment(came)}` : `${moment(came)} – ${moment(went)}`,
      ),
      went !== undefined && action,
    ),
    make("pre", {}, highlighted(text, wanted)),
  );
}

/** @returns {View} */
export function searchView() {
  const text = queryBox("text", "Words from one line");
  text.box.autofocus = true;
  const onlyGone = make("input", { type: "checkbox" });
  onlyGone.addEventListener("change", () => adjust({ gone: onlyGone.checked ? 1 : undefined }));
  const body = make("div");

  async function update() {
    const { query } = here();
    text.show();
    onlyGone.checked = query.gone === "1";
    if (!query.text)
      return fill(
        body,
        empty(
          "Search every version of every file",
          "Type a few words that you remember, also of text that you have deleted.",
        ),
      );
    const wanted = query.text;
    const { results, hasMore } = await get("search", query);
    const advice = onlyGone.checked
      ? "Try fewer words, or also search the text that is still there."
      : "Try fewer words. They are looked for as one phrase, within a line.";
    fill(
      body,
      results.length
        ? make(
            "p",
            { class: "faint", role: "status" },
            `${hasMore ? "The first " : ""}${counting(results.length, "result")}`,
          )
        : empty("No version has that", advice),
      results.map((found) => result(found, wanted)),
      hasMore && moreButton("Show more results"),
    );
  }

  const toolbar = make(
    "div",
    { class: "toolbar", role: "search" },
    field("Text", text.box),
    make("label", { class: "check" }, onlyGone, "Only text that is gone"),
  );
  return { element: make("div", {}, make("h1", {}, "Search"), toolbar, body), update };
}
