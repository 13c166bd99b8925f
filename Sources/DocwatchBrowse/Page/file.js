// One file: its versions, and any two of them compared.
import { act } from "./actions.js";
import { adjust, here, linkWith } from "./address.js";
import { get } from "./api.js";
import { isNarrow, loadDiff } from "./diff.js";
import { button, field, fill, formerPathLabel, make, pathLabel, tag } from "./dom.js";
import { moreButton } from "./lists.js";
import { author, eventLabel, moment, size, versionTags } from "./words.js";

/**
 * @param {Version} version
 * @param {number | undefined} from
 * @param {number} to
 */
function versionRow(version, from, to) {
  const href = linkWith({ from: undefined, to: version.id });
  return make(
    "li",
    {},
    make(
      "a",
      { href, "aria-current": version.id === to && "true", "data-key": `version ${version.id}` },
      make(
        "span",
        { class: "line" },
        make("time", { class: "grow" }, moment(version.time)),
        version.id === from && tag("before"),
        version.id === to && tag("after", "accent"),
      ),
      make(
        "span",
        { class: "line faint" },
        eventLabel(version.event),
        make("span", { class: "grow" }, `by ${author(version.author)}`),
        version.size !== undefined && size(version.size),
      ),
      formerPathLabel(version.formerPath),
      versionTags(version),
    ),
  );
}

/**
 * @param {string} name
 * @param {Version[]} versions
 * @param {number | undefined} chosen
 * @param {Query} other
 */
function picker(name, versions, chosen, other) {
  const options = versions.map((version) =>
    make(
      "option",
      { value: version.id },
      `${moment(version.time)} (${version.size === undefined ? "deleted" : `#${version.id}`})`,
    ),
  );
  if (chosen && !versions.some((version) => version.id === chosen))
    options.push(make("option", { value: chosen }, `Version ${chosen}`));
  const select = make(
    "select",
    { "data-key": name },
    options,
    name === "from" && make("option", { value: "none" }, "No file"),
  );
  select.value = String(chosen || "none");
  select.addEventListener("change", () => adjust({ ...other, [name]: select.value }));
  return select;
}

/**
 * @param {string} label
 * @param {string} name
 * @param {boolean} isOn
 */
function toggle(label, name, isOn) {
  const box = make("input", {
    type: "checkbox",
    checked: isOn,
    "data-key": name,
    change: () => adjust({ [name]: Number(!isOn) }),
  });
  return make("label", { class: "check" }, box, label);
}

/** @returns {View} */
export function fileView() {
  const [title, list, controls, changes] = [
    make("h1"),
    make("nav", { class: "card versions", "aria-label": "Versions" }),
    make("header"),
    make("div"),
  ];
  let shown = "";

  async function update() {
    const { query } = here();
    const { versions, hasMore } = await get("file", { of: query.of, limit: query.limit });
    const find = (/** @type {number | undefined} */ id) => versions.find((version) => version.id === id);
    // Without a choice, it follows the latest change.
    const to = Number(query.to) || versions[0].id;
    const from = query.from ? Number(query.from) || undefined : (find(to) || { parent: undefined }).parent;
    const isInline = query.inline ? query.inline === "1" : isNarrow();
    const isGone = versions[0].size === undefined;
    // From the same earlier version to the latest, the view goes on to show the changes that are left.
    const willRestore = isGone ? undefined : () => adjust({ from, to: undefined });
    const options = { from, to, isInline, isWhole: query.whole === "1" || from === to, willRestore };

    fill(title, pathLabel(versions[0].path), isGone && tag("deleted", "danger"));
    fill(
      list,
      make(
        "ul",
        {},
        versions.map((version) => versionRow(version, from, to)),
      ),
      hasMore && moreButton("Show earlier versions"),
    );
    const sides = [from, to].map((id, index) => {
      const [name, version] = [index ? "to" : "from", find(id)];
      const canRestore = id && id !== versions[0].id && (!version || version.isStored);
      const restore = async () => (await act("restore", { version: id })) && adjust({ from: undefined, to: undefined });
      return make(
        "div",
        { class: "side" },
        field(index ? "After" : "Before", picker(name, versions, id, index ? { from: from || "none" } : { to })),
        canRestore
          ? button("Restore", restore, {
              "data-key": `restore ${name}`,
              "aria-label": `Restore the version ${index ? "after" : "before"}`,
            })
          : false,
      );
    });
    fill(
      controls,
      sides,
      make(
        "div",
        { class: "switches" },
        toggle("Inline", "inline", isInline),
        toggle("Whole file", "whole", options.isWhole),
      ),
    );
    if (shown === JSON.stringify([options, isGone])) return;
    fill(changes, await loadDiff(options));
    shown = JSON.stringify([options, isGone]);
    comparison.classList.toggle("textless", !changes.querySelector(".diff"));
  }

  const comparison = make("section", { class: "card comparison", "aria-label": "Comparison" }, controls, changes);
  return { element: make("div", { class: "broad" }, title, make("div", { class: "file" }, comparison, list)), update };
}
