// Times, sizes and authors, in words.
import { make, tag } from "./dom.js";

const clockFormat = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit" });
const secondFormat = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", second: "2-digit" });
const dayFormat = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short" });
const yearFormat = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric" });

/** @param {number} time */
export function day(time) {
  const date = new Date();
  for (const name of ["Today", "Yesterday"]) {
    if (date.toDateString() === new Date(time).toDateString()) return name;
    date.setDate(date.getDate() - 1);
  }
  return (new Date(time).getFullYear() === new Date().getFullYear() ? dayFormat : yearFormat).format(time);
}

/** @param {number} time */
export function clock(time) {
  return clockFormat.format(time);
}

/** @param {number} time */
export function moment(time) {
  return `${day(time)}, ${secondFormat.format(time)}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counting(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${"KMG"[power - 1]}iB` : `${bytes} B`;
}

/** @param {Author} who */
export function author({ origin, app, device }) {
  if (origin === "merge") return device ? `a merge with ${device}` : "a merge";
  if (origin === "restore") return "a restore";
  return device || app || (origin === "sync" ? "another device" : "another program");
}

/** @type {Record<string, string[]>} */
const events = {
  created: ["+", "Created"],
  found: ["○", "First seen"],
  modified: ["~", "Edited"],
  deleted: ["−", "Deleted"],
  renamed: ["→", "Renamed"],
};

/** @param {string} event */
export function eventLabel(event) {
  const [sign, name] = events[event] || events.modified;
  return make("span", { class: `event ${event}` }, make("span", { class: "sign", "aria-hidden": "true" }, sign), name);
}

/** @param {Version} version */
export function versionTags(version) {
  return [
    version.isOverwritten && tag("overwritten", "warning"),
    version.isInferred && tag("inferred"),
    version.size !== undefined && !version.isStored && tag("too large to keep"),
  ];
}

/** @type {Record<string, string>} */
export const checkpointKinds = { checkpoint: "Checkpoint", run: "Run", undo: "Undo", restore: "Restore" };
