// Making elements. A string always becomes text, never markup.

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
function flatten(children) {
  return children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child && child !== true ? [child] : []));
}

/**
 * An attribute whose value is a function listens to the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of flatten(children)) element.append(child);
  return element;
}

/**
 * Replaces an element's children. The focus goes back to the one with the same `data-key` or link.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  /** @param {Element} control */
  const key = (control) => control.getAttribute("data-key") || control.getAttribute("href");
  const focused = document.activeElement;
  const hadFocus = focused !== null && element.contains(focused);
  element.replaceChildren(make("div", { class: "contents" }, children));
  if (!hadFocus || (focused.isConnected && document.activeElement === focused)) return;
  const same = [...element.querySelectorAll("[data-key], [href]")].find((control) => key(control) === key(focused));
  const next = focused.isConnected ? focused : same || element.closest("main");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** @param {string} id */
export function byID(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * It takes no further click until `action` is done, nor the second of a double click: the view may have been redrawn
 * in between, and that click be meant for the button that was there before.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
  const element = make(
    "button",
    { type: "button", "data-key": attributes["aria-label"] || label, ...attributes },
    label,
  );
  element.addEventListener("click", async (event) => {
    if (element.ariaDisabled === "true" || event.detail > 1) return;
    element.ariaDisabled = "true";
    try {
      await action();
    } finally {
      element.ariaDisabled = null;
    }
  });
  return element;
}

/**
 * What a list shows in place of nothing.
 * @param {string} title
 * @param {Child[]} advice
 */
export function empty(title, ...advice) {
  return make("div", { class: "empty" }, make("h2", {}, title), make("p", {}, advice));
}

/**
 * @param {string} text
 * @param {string} tone
 */
export function tag(text, tone = "") {
  return make("span", { class: `tag ${tone}` }, text);
}

/**
 * A file's path, with its folders set back.
 * @param {string} path
 */
export function pathLabel(path) {
  const start = path.lastIndexOf("/") + 1;
  return make("bdi", { class: "path" }, make("span", { class: "faint" }, path.slice(0, start)), path.slice(start));
}

/** @param {string} [path] The path that a file had before its rename. */
export function formerPathLabel(path) {
  return path && make("span", { class: "faint" }, " was ", make("bdi", {}, path));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return make("label", { class: "field" }, make("span", {}, label), control);
}
