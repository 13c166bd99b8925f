import { post } from "./api.js";
import { button, byID, make } from "./dom.js";

/** The window gets this event after each action. */
export const didAct = "docwatch:acted";

/**
 * It stays until it is closed, or the next comes.
 * @param {string} tone
 * @param {string} message
 * @param {string[]} remarks
 * @param {object} [undo]
 */
function notify(tone, message, remarks, undo) {
  const notices = byID("notices");
  const hadFocus = notices.contains(document.activeElement);
  const close = () => {
    notices.replaceChildren();
    byID("view").focus({ preventScroll: true });
  };
  const undoButton = undo && button("Undo", () => act("undo", undo), { "aria-keyshortcuts": "u", id: "undo" });
  const closeButton = button("Close", close, { class: "quiet" });
  const text = make(
    "div",
    {},
    make("p", {}, message),
    remarks.map((remark) => make("p", { class: "remark" }, remark)),
  );
  notices.replaceChildren(make("div", { class: `notice ${tone}` }, text, undoButton, closeButton));
  if (hadFocus) (undoButton || closeButton).focus();
}

/**
 * Has the program do something, and says what came of it.
 * @param {string} name
 * @param {object} body
 */
export async function act(name, body) {
  try {
    const report = await post(name, body);
    notify(report.remarks.length ? "warning" : "", report.message, report.remarks, report.undo);
    return true;
  } catch (error) {
    notify("failure", /** @type {Error} */ (error).message, []);
    return false;
  } finally {
    window.dispatchEvent(new Event(didAct));
  }
}
