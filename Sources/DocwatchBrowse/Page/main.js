// Shows the view that the address names, and keeps it up to date.
import { didAct } from "./actions.js";
import { here, link } from "./address.js";
import { get } from "./api.js";
import { conflictView } from "./conflict.js";
import { conflictsView } from "./conflicts.js";
import { byID, empty, make } from "./dom.js";
import { fileView } from "./file.js";
import { filesView } from "./files.js";
import { runView } from "./run.js";
import { searchView } from "./search.js";
import { timelineView } from "./timeline.js";

/**
 * Each with the tab that it belongs to.
 * @type {Map<string, [() => View, string]>}
 */
const views = new Map([
  ["timeline", [timelineView, "timeline"]],
  ["run", [runView, "timeline"]],
  ["files", [filesView, "files"]],
  ["file", [fileView, "files"]],
  ["search", [searchView, "search"]],
  ["conflicts", [conflictsView, "conflicts"]],
  ["conflict", [conflictView, "conflicts"]],
]);
const main = byID("view");
/** @type {{name: string, view: View} | undefined} */
let current;
let stamp = "";

/** @param {HTMLElement} element */
function present(element) {
  if (main.firstChild === element) return;
  const isFirst = !main.querySelector("div");
  main.replaceChildren(element);
  window.scrollTo(0, 0);
  const start = element.querySelector("[autofocus]") || (!isFirst && main);
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
}

async function render() {
  const name = here().view;
  const [makeView, tab] = views.get(name) || [timelineView, "timeline"];
  if (!current || current.name !== name) current = { name, view: makeView() };
  for (const anchor of document.querySelectorAll(".top nav a")) {
    anchor.ariaCurrent = anchor.getAttribute("href") === link(tab) ? "page" : null;
  }
  const { view } = current;
  try {
    await view.update();
    present(view.element);
    document.title = `${(view.element.querySelector("h1 bdi") || view.element.querySelector("h1") || main).textContent} – Docwatch`;
  } catch (error) {
    const back = make("a", { href: link(tab) }, "Go back to the list");
    if (name === here().view)
      present(empty("This cannot be shown", /** @type {Error} */ (error).message, " ", back, "."));
  }
}

/** One update at a time, so that a slow answer never replaces a later one. */
let queue = Promise.resolve();
let isQueued = false;
function update() {
  if (isQueued) return queue;
  isQueued = true;
  queue = queue.then(async () => {
    isQueued = false;
    main.ariaBusy = "true";
    await render();
    main.ariaBusy = null;
  });
  return queue;
}

/** @param {boolean} force */
async function check(force) {
  const state = await get("state").catch((error) => void (byID("offline").textContent = error.message));
  byID("offline").hidden = Boolean(state);
  if (!state) return;
  byID("folder").textContent = state.folder;
  Object.assign(byID("dispute-count"), { textContent: state.disputes, hidden: state.disputes === 0 });
  const hasChanged = stamp !== state.stamp;
  stamp = state.stamp;
  if (hasChanged || force) await update();
}

/** It asks and does not wait on a connection, since a browser allows all its tabs only six of those. */
async function watch() {
  if (!document.hidden) await check(false);
  setTimeout(watch, 700);
}

window.addEventListener("hashchange", update);
window.addEventListener(didAct, () => check(true));
document.addEventListener("keydown", (event) => {
  const isTyping =
    event.target instanceof Element &&
    event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !["/", "u"].includes(event.key)) return;
  event.preventDefault();
  const control = document.querySelector(event.key === "u" ? "#undo" : "input[type=search]");
  if (control instanceof HTMLElement) control[event.key === "u" ? "click" : "focus"]();
  else if (event.key === "/") location.assign(link("search"));
});
check(false).then(watch);
