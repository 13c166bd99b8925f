import { adjust, here, link } from "./address.js";
import { get } from "./api.js";
import { activityChart } from "./chart.js";
import { button, empty, field, fill, formerPathLabel, make, pathLabel, tag } from "./dom.js";
import { moreButton, queryBox } from "./lists.js";
import { author, checkpointKinds, clock, counting, day, eventLabel } from "./words.js";

/** A sitting shows this many files until it is unfolded. */
const fewFiles = 8;

/** @param {FileChange} change */
function fileRow({ newest, before, event, formerPath, count, authors, hasOverwrite }) {
  const href = link("file", { of: newest.id, from: before || "none", to: newest.id });
  return make(
    "li",
    {},
    make(
      "a",
      { class: "row", href },
      eventLabel(event),
      make(
        "span",
        { class: "grow" },
        pathLabel(newest.path),
        formerPathLabel(formerPath),
        hasOverwrite && tag("overwritten", "warning"),
      ),
      make(
        "span",
        { class: "faint" },
        count > 1 && `${counting(count, "save")} `,
        `by ${[...new Set(authors.map(author))].join(", ")}`,
      ),
      make("time", { class: "faint" }, clock(newest.time)),
    ),
  );
}

/** @param {Sitting} sitting */
function heading({ checkpoint, start, end, files }) {
  const times = clock(start) === clock(end) ? clock(end) : `${clock(start)} – ${clock(end)}`;
  const count = files.length > 0 && make("span", { class: "faint" }, counting(files.length, "file"));
  if (!checkpoint) return make("header", {}, make("h3", {}, times), count);
  const isOpen = checkpoint.kind !== "checkpoint" && checkpoint.end === undefined;
  return make(
    "header",
    {},
    make("h3", {}, times),
    tag(checkpointKinds[checkpoint.kind], "accent"),
    make(
      "a",
      { class: "grow", href: link("run", { name: checkpoint.name }) },
      make("bdi", {}, checkpoint.command || checkpoint.name),
    ),
    isOpen && tag("not ended"),
    count,
  );
}

/**
 * A box for one end of the period.
 * @param {string} name
 */
function timeBox(name) {
  const box = make("input", { type: "datetime-local" });
  box.addEventListener("change", () =>
    adjust({ [name]: box.value && Math.max(0, Date.parse(box.value)), limit: undefined }),
  );
  const show = () => {
    const time = new Date(Number(here().query[name]));
    if (box === document.activeElement) return;
    box.value = time.getTime()
      ? new Date(time.getTime() - time.getTimezoneOffset() * 60000).toISOString().slice(0, 16)
      : "";
  };
  return { box, show };
}

/** @returns {View} */
export function timelineView() {
  const filters = [queryBox("path", "Part of a path"), timeBox("since"), timeBox("until")];
  const clear = make("a", { href: link("timeline") }, "Clear the filter");
  const body = make("div");
  /**
   * By the time at which they start.
   * @type {Set<number>}
   */
  const unfolded = new Set();

  /** @param {Sitting} sitting */
  function sittingCard(sitting) {
    const card = make("section", { class: `card sitting ${sitting.checkpoint ? "marked" : ""}` });
    const show = () => {
      const isFolded = sitting.files.length > fewFiles + 1 && !unfolded.has(sitting.start);
      const unfold = () => {
        unfolded.add(sitting.start);
        show();
        card
          .querySelectorAll("ul a")
          .forEach((row, index) => index === fewFiles && row instanceof HTMLElement && row.focus());
      };
      fill(
        card,
        heading(sitting),
        make("ul", {}, sitting.files.slice(0, isFolded ? fewFiles : undefined).map(fileRow)),
        isFolded &&
          button(`Show ${counting(sitting.files.length - fewFiles, "more file")}`, unfold, { class: "quiet wide" }),
      );
    };
    show();
    return card;
  }

  async function update() {
    const { query } = here();
    const isFiltered = Boolean(query.path || query.since || query.until);
    clear.hidden = !isFiltered;
    for (const filter of filters) filter.show();
    const { chart, sittings, hasMore } = await get("timeline", { ...query, zone: -new Date().getTimezoneOffset() });
    const list = sittings.map((sitting, index) => {
      const isNewDay = index === 0 || day(sittings[index - 1].end) !== day(sitting.end);
      return [isNewDay && make("h2", { class: "day" }, day(sitting.end)), sittingCard(sitting)];
    });
    const nothing = isFiltered
      ? empty("No change matches", "Try a shorter part of the path, or a longer period.")
      : empty("Nothing has been saved here yet", "Save a file in this folder, and it shows up at once.");
    fill(
      body,
      chart && activityChart(chart),
      list.length ? list : nothing,
      hasMore && moreButton("Show earlier changes"),
    );
  }

  const toolbar = make(
    "div",
    { class: "toolbar", role: "search" },
    ["Path", "From", "Until"].map((label, index) => field(label, filters[index].box)),
    clear,
  );
  return { element: make("div", {}, make("h1", {}, "Timeline"), toolbar, body), update };
}
