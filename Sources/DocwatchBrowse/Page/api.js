import { encode } from "./address.js";

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function request(path, options = {}) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(
      "Docwatch does not answer. If you have ended it, run `docwatch browse` again: it prints a new address.",
    );
  });
  const isJSON = response.headers.get("Content-Type") === "application/json";
  if (!response.ok) throw new Error(isJSON ? (await response.json()).error : await response.text());
  return response.json();
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Query} query
 * @returns {Promise<Answers[Name]>}
 */
export function get(name, query = {}) {
  return request(name + encode(query));
}

/**
 * @param {string} name
 * @param {object} body
 * @returns {Promise<ActionReport>}
 */
export function post(name, body) {
  return request(name, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}
