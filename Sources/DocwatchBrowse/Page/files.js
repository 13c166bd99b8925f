import { here, link } from "./address.js";
import { get } from "./api.js";
import { empty, field, fill, make, pathLabel, tag } from "./dom.js";
import { moreButton, queryBox } from "./lists.js";
import { moment, size } from "./words.js";

/** @param {Version} newest */
function fileRow(newest) {
  return make(
    "li",
    {},
    make(
      "a",
      { class: "row", href: link("file", { of: newest.id }) },
      make("span", { class: "grow" }, pathLabel(newest.path), newest.size === undefined && tag("deleted", "danger")),
      make("span", { class: "faint" }, newest.size !== undefined && size(newest.size)),
      make("time", { class: "faint" }, moment(newest.time)),
    ),
  );
}

/**
 * Every file that history knows, the deleted ones too.
 * @returns {View}
 */
export function filesView() {
  const filter = queryBox("path", "Part of a path");
  const body = make("div");

  async function update() {
    filter.show();
    const { versions, hasMore } = await get("files", here().query);
    const nothing = here().query.path
      ? empty("No file matches", "Try a shorter part of the path.")
      : empty("There are no files yet", "Save a file in this folder, and it shows up at once.");
    fill(
      body,
      versions.length ? make("ul", { class: "card" }, versions.map(fileRow)) : nothing,
      hasMore && moreButton("Show more files"),
    );
  }

  const toolbar = make("div", { class: "toolbar", role: "search" }, field("Path", filter.box));
  return { element: make("div", {}, make("h1", {}, "Files"), toolbar, body), update };
}
