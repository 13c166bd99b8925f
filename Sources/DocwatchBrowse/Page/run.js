// What a run, an undo or a restore has changed, or all that has happened since a checkpoint.
import { act } from "./actions.js";
import { here, link } from "./address.js";
import { get } from "./api.js";
import { loadDiff } from "./diff.js";
import { button, empty, fill, formerPathLabel, make, pathLabel, tag } from "./dom.js";
import { moreButton } from "./lists.js";
import { checkpointKinds, counting, eventLabel, moment } from "./words.js";

/** So many files show their changes from the start. */
const openFiles = 5;

/**
 * @param {RunFile} file
 * @param {string} name
 * @param {boolean} isOpen
 */
function fileCard({ before, after }, name, isOpen) {
  const version = /** @type {Version} */ (after || before);
  const formerPath = before && before.path !== version.path ? before.path : undefined;
  const event = !before ? "created" : !after ? "deleted" : formerPath ? "renamed" : "modified";
  const changes = make("div");
  const details = make("details", { open: isOpen }, make("summary", {}, after ? "Changes" : "What it held"), changes);
  details.addEventListener("toggle", async () => {
    const options = { from: before && before.id, to: version.id, isWhole: !after };
    if (details.open && !changes.hasChildNodes()) fill(changes, await loadDiff(options));
  });
  return make(
    "section",
    { class: "card changed" },
    make(
      "header",
      {},
      eventLabel(event),
      make(
        "span",
        { class: "grow" },
        make("a", { href: link("file", { of: version.id }) }, pathLabel(version.path)),
        formerPathLabel(formerPath),
      ),
      button("Undo this file", () => act("undo", { name, file: version.id }), {
        class: "small",
        "aria-label": `Undo the change of ${version.path}`,
      }),
    ),
    details,
  );
}

/** @returns {View} */
export function runView() {
  const [head, body] = [make("div"), make("div")];
  let shown = "";

  async function update() {
    const { checkpoint, undoneBy, files, fileCount } = await get("run", here().query);
    const { name, kind, start, end, command } = checkpoint;
    // A part may have been left, or more may have happened since.
    const label = end === undefined ? "Undo all since then" : undoneBy ? "Undo what is left" : "Undo all of it";
    const undoAll = button(label, () => act("undo", { name }), { class: undoneBy ? "" : "primary" });
    fill(
      head,
      make("h1", {}, make("bdi", {}, command || name), tag(checkpointKinds[kind], "accent")),
      make(
        "div",
        { class: "toolbar" },
        make(
          "p",
          { class: "faint grow" },
          command && [make("bdi", {}, name), " · "],
          moment(start),
          ` · ${counting(fileCount, "file")} changed${end === undefined ? " since" : ""}`,
          undoneBy && end !== undefined
            ? [" · undone by ", make("a", { href: link("run", { name: undoneBy }) }, undoneBy)]
            : ". An undo keeps later edits.",
        ),
        fileCount > 0 && undoAll,
      ),
    );
    if (shown === JSON.stringify([name, files])) return;
    shown = JSON.stringify([name, files]);
    fill(
      body,
      files.length
        ? files.map((file, index) => fileCard(file, name, index < openFiles))
        : empty(
            "No file has changed",
            make("a", { href: link("timeline") }, "The timeline"),
            " shows all other changes.",
          ),
      fileCount > files.length && moreButton("Show more files"),
    );
  }

  return { element: make("div", {}, head, body), update };
}
