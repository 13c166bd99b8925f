import { linkWith } from "./address.js";
import { make } from "./dom.js";
import { clock, counting, day } from "./words.js";

/**
 * Bars of activity. Each that has changes leads to them.
 * @param {Chart} chart
 */
export function activityChart({ start, step, counts }) {
  /** @param {number} time */
  const label = (time) => (step < 86400000 ? `${day(time)}, ${clock(time)}` : day(time));
  const highest = Math.max(...counts);
  const bars = counts.map((count, index) => {
    const since = start + index * step;
    const bar = make("span");
    // By the square root, so that one storm of saves does not flatten all else.
    bar.style.height = `${count && 8 + 92 * Math.sqrt(count / highest)}%`;
    const title = `${label(since)}: ${counting(count, "change")}`;
    const href = linkWith({ since, until: since + step, limit: undefined });
    return count ? make("a", { href, title, "aria-label": title, tabindex: -1 }, bar) : make("div", {}, bar);
  });

  // One stop for Tab, and the arrow keys within.
  const links = bars.filter((bar) => bar instanceof HTMLAnchorElement);
  links[links.length - 1].tabIndex = 0;
  const row = make("div", { class: "bars" }, bars);
  row.addEventListener("keydown", (event) => {
    const direction = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
    const next = direction >= -1 && links[links.findIndex((bar) => bar === event.target) + direction];
    if (next) next.focus();
  });
  const total = counting(
    counts.reduce((sum, count) => sum + count),
    "change",
  );
  const ends = [label(start), total, label(start + (counts.length - 1) * step)];
  return make(
    "figure",
    { class: "card chart", "aria-label": "Activity. The arrow keys go from bar to bar." },
    row,
    make(
      "figcaption",
      {},
      ends.map((text) => make("span", {}, text)),
    ),
  );
}
