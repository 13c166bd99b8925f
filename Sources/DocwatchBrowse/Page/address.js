// All that a view shows follows from the part of the address after `#`, so a link to it survives a reload.

/** @param {Query} query */
export function encode(query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? "?" + new URLSearchParams(given.map(([name, value]) => [name, String(value)])) : "";
}

/**
 * @param {string} view
 * @param {Query} query
 */
export function link(view, query = {}) {
  return `#/${view}${encode(query)}`;
}

/** @returns {{view: string, query: Record<string, string | undefined>}} */
export function here() {
  const [, view, query] = /^#?\/?([^?]*)(.*)$/.exec(location.hash) || [];
  return { view: view || "timeline", query: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * The link to this view, with some of its query changed.
 * @param {Query} changes
 */
export function linkWith(changes) {
  return link(here().view, { ...here().query, ...changes });
}

/**
 * Goes there, without a further step for the Back button.
 * @param {Query} changes
 */
export function adjust(changes) {
  location.replace(linkWith(changes));
}
