// The view in the page's address.

import { isDecimal } from "./decimal.js";
import { Refusal } from "./server.js";
import { parts, queryOf } from "./view.js";

/** @import { LooseView, View } from "./view.js" */

/**
 * Reads a key and its value as a person would write them. In an address, a plus sign arrives as a space.
 * @param {[string, string]} entry
 * @param {string[]} keys Those that it may have.
 */
function tidied([written, text], keys) {
  const key = written.trim().toLowerCase().replace(/^--/, "").replace("_", "-").replace("centre", "center");
  if (!keys.includes(key)) {
    throw new Refusal(400, `the address has an unknown field \`${written}\`; it may have ${keys.join(", ")}`);
  }
  // A palette may be a file's name.
  if (key === "palette") return [key, text];
  const pieces = text.toLowerCase().split(",");
  return [key, pieces.map((piece) => piece.trim().replace(/e (?=\d)/, "e")).join()];
}

/**
 * The view in the address. Only what the page computes with is checked here, and the rest by the server.
 * @param {LooseView} first Gives what a view must have and the address leaves out.
 * @param {string[]} keys Those that an address may have.
 * @returns {LooseView}
 */
export function viewInAddress(first, keys) {
  if (!location.hash) return first;
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  const given = Object.fromEntries(entries.map((entry) => tidied(entry, keys)));
  const { center, span, "max-iter": maxIter, format, palette, backend } = first;
  const place = given.julia === first.julia ? { center, span } : {};
  /** @type {LooseView} */
  const view = { ...place, "max-iter": maxIter, format, palette, backend, ...given };
  /** @type {(key: keyof View, isSound: (text: string) => boolean, expected: string) => void} */
  const check = (key, isSound, expected) => {
    const text = view[key];
    if (text !== undefined && !isSound(text)) throw new Refusal(400, `--${key} ${text}: expected ${expected}`);
  };
  check("center", (text) => parts(text).every(isDecimal), "two numbers, such as -0.75,0.1");
  check("julia", (text) => parts(text).every(isDecimal), "two numbers, such as -0.4,0.6");
  check("span", (text) => isDecimal(text) && Number(text) > 1e-300, "a number above 1e-300");
  check("max-iter", (text) => /^(\d+|auto)$/.test(text), "a whole number, or auto");
  check("resolution", (text) => /^[1-9]\d{0,8}x[1-9]\d{0,8}$/.test(text), "WIDTHxHEIGHT, such as 1920x1080");
  return view;
}

/**
 * One view has one address, in whatever order its values were set.
 * @param {View} view
 */
export function addressOf({ center, span, ...rest }) {
  return `#${queryOf({ center, span, ...Object.fromEntries(Object.entries(rest).sort()) })}`;
}
