// Two versions of a file: text side by side or inline, or two images.
import { act } from "./actions.js";
import { encode } from "./address.js";
import { get } from "./api.js";
import { button, empty, make } from "./dom.js";
import { counting, moment, size } from "./words.js";

/**
 * @typedef {object} DiffOptions
 * @property {number} [from]
 * @property {number} to
 * @property {boolean} [isInline] Else it depends on the window's width.
 * @property {boolean} [isWhole] Whether unchanged lines far from a change are shown too.
 * @property {() => void} [willRestore] With it, each change gets a button that takes it back, and calls this first.
 */

/** Whether the window has no room for two texts side by side. */
export function isNarrow() {
  return window.innerWidth < 900;
}

/**
 * A line's number and its text.
 * @param {string} kind
 * @param {number} number
 * @param {string[]} [pieces]
 */
function cells(kind, number, pieces) {
  if (!pieces) return [make("td", { class: "number absent" }), make("td", { class: "absent" })];
  const marker = kind === "removed" ? "del" : "ins";
  return [
    make("td", { class: `number ${kind}` }, String(number)),
    make(
      "td",
      { class: `text ${kind}` },
      kind && make("span", { class: "unseen" }, `${kind}: `),
      pieces.map((piece, index) => (index % 2 ? make(marker, {}, piece) : piece)),
    ),
  ];
}

/**
 * @param {Block} block
 * @param {boolean} isInline
 * @returns {Child[][]}
 */
function lineRows(block, isInline) {
  const isChanged = block.hunk !== undefined;
  const oldLines = isChanged ? block.old : block.new;
  const left = (/** @type {number} */ index) =>
    cells(isChanged ? "removed" : "", block.oldStart + index, oldLines[index]);
  const right = (/** @type {number} */ index) =>
    cells(isChanged ? "added" : "", block.newStart + index, block.new[index]);
  if (isInline) return [...block.old.map((_, index) => left(index)), ...block.new.map((_, index) => right(index))];
  return Array.from({ length: Math.max(oldLines.length, block.new.length) }, (_, index) => [left(index), right(index)]);
}

/**
 * @param {Diff} diff
 * @param {DiffOptions} options
 * @param {Query} query
 */
function textDiff(diff, options, query) {
  const hasBothSides = [diff.old, diff.new].every((version) => version && version.size !== undefined);
  const isInline =
    (options.isInline === undefined ? isNarrow() : options.isInline) || !hasBothSides || diff.hunkCount === 0;
  const columns = (isInline ? [0] : [0, 1]).map(() => [make("col", { class: "numbers" }), make("col")]);
  const table = make("table", { class: "diff", "aria-label": "Changes" }, make("colgroup", {}, columns));
  /**
   * @param {string} kind
   * @param {Child[]} children
   */
  const wideRow = (kind, ...children) =>
    make("tr", { class: kind }, make("td", { colspan: 2 * columns.length }, make("div", {}, children)));
  let lastHunk = -1;

  /** @param {Block} block */
  function rows(block) {
    if (block.skipped) return wideRow("skipped", `${counting(block.skipped, "unchanged line")}`);
    const [{ hunk }, { willRestore }] = [block, options];
    const opensHunk = hunk !== undefined && hunk > lastHunk && hasBothSides && willRestore !== undefined;
    if (hunk !== undefined) lastHunk = hunk;
    const name = `change ${lastHunk + 1} of ${diff.hunkCount}`;
    const restore = () => {
      if (willRestore) willRestore();
      return act("restore-hunk", { from: options.from, to: options.to, hunk });
    };
    return [
      opensHunk &&
        wideRow(
          "hunk",
          make("span", {}, name),
          button("Take back", restore, { class: "small", "aria-label": `Take back ${name}` }),
        ),
      lineRows(block, isInline).map((row) => make("tr", {}, row)),
    ];
  }

  /** @param {Diff} page */
  function append(page) {
    const body = table.appendChild(make("tbody", { tabindex: -1 }, page.blocks.map(rows)));
    if (page.next === undefined) return body;
    const more = wideRow(
      "skipped",
      button(
        "Show more",
        async () => {
          append(await get("diff", { ...query, start: page.next })).focus({ preventScroll: true });
          more.remove();
        },
        { class: "small" },
      ),
    );
    body.append(more);
    return body;
  }

  append(diff);
  const summary =
    diff.hunkCount === 0
      ? hasBothSides && options.from !== options.to
        ? `The text is the same in both.${diff.isSame ? "" : " Their line ends or encodings differ."}`
        : ""
      : `${counting(diff.hunkCount, "change")}: ${counting(diff.added, "line")} added, ${diff.removed.toLocaleString()} removed`;
  return [
    summary && make("p", { class: "summary" }, summary),
    diff.blocks.length > 0 ? table : make("p", { class: "summary" }, "The file is empty."),
  ];
}

/** @param {Diff} diff */
function images(diff) {
  const figures = [diff.old, diff.new].map((version, index) => {
    const label = index ? "After" : "Before";
    if (!version || version.size === undefined) return make("figure", {}, make("figcaption", {}, `${label}: no file`));
    return make(
      "figure",
      {},
      make("figcaption", {}, `${label}: ${moment(version.time)}, ${size(version.size)}`),
      make("img", { src: `api/image${encode({ of: version.id })}`, alt: `${version.path}, ${label.toLowerCase()}` }),
    );
  });
  return make("div", { class: "images" }, figures);
}

/**
 * @param {DiffOptions} options
 * @returns {Promise<Child>}
 */
export async function loadDiff(options) {
  const query = { from: options.from, to: options.to, whole: options.isWhole ? 1 : undefined };
  /** @type {Diff} */
  let diff;
  try {
    diff = await get("diff", query);
  } catch (error) {
    return empty("This cannot be shown", /** @type {Error} */ (error).message);
  }
  if (diff.kind === "text") return textDiff(diff, options, query);
  if (diff.kind === "image") return images(diff);
  if (diff.kind === "missing")
    return empty(
      "History does not have this content",
      "The file was past the size limit. ",
      make("code", {}, "docwatch add --help"),
      " tells how to raise that.",
    );
  const sizes = [diff.old, diff.new].map((version) =>
    version && version.size !== undefined ? size(version.size) : "no file",
  );
  return empty("This is not text", `Before: ${sizes[0]}. After: ${sizes[1]}. A version can still be restored whole.`);
}
