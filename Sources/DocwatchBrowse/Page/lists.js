// What the views with a long list share.
import { adjust, here } from "./address.js";
import { button, make } from "./dom.js";

/** How many items a list has at first. */
const firstLimit = 500;

/**
 * Asks for four times as many.
 * @param {string} label
 */
export function moreButton(label) {
  const limit = Math.min(4 * Number(here().query.limit || firstLimit), 100000);
  return make(
    "p",
    { class: "more" },
    button(label, () => adjust({ limit })),
  );
}

/**
 * A text box that keeps one value of the address's query. `show` brings it into line with the address.
 * @param {string} name
 * @param {string} placeholder
 */
export function queryBox(name, placeholder) {
  let timer = 0;
  const box = make("input", { type: "search", placeholder, spellcheck: "false", autocomplete: "off" });
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = 0;
      if (box.isConnected) adjust({ [name]: box.value, limit: undefined });
    }, 200);
  });
  const show = () => {
    if (!timer) box.value = here().query[name] || "";
  };
  return { box, show };
}
