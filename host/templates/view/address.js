// The view in the page's address, and the browser's history of it.

import { isDecimal } from "./decimal.js";
import { Refusal } from "./server.js";
import { parts, queryOf } from "./view.js";

/** @import { View } from "./view.js" */

/**
 * How a view came about: from the address, in a gesture that is still held, in one that lasts until a pause, or in
 * one that is over.
 * @typedef {"arriving" | "held" | "running" | "done"} Gesture
 */

/** A pause of so many milliseconds ends a run of the wheel or of a key. */
const PAUSE = 300;

/**
 * The view in the address, if it has one. Only what the page computes with is checked here, and the rest by the server.
 * @param {View} first Gives what a view must have and the address leaves out.
 * @returns {View | undefined}
 */
export function viewInAddress({ center, span, "max-iter": maxIter, format, palette, backend }) {
  if (!location.hash) return undefined;
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  /** @type {View} */
  const view = { center, span, "max-iter": maxIter, format, palette, backend, ...given };
  /** @type {(key: keyof View, isSound: (text: string) => boolean, expected: string) => void} */
  const check = (key, isSound, expected) => {
    const text = view[key];
    if (text !== undefined && !isSound(text)) throw new Refusal(400, `--${key} ${text}: expected ${expected}`);
  };
  check("center", (text) => parts(text).every(isDecimal), "two numbers, such as -0.75,0.1");
  check("julia", (text) => parts(text).every(isDecimal), "two numbers, such as -0.4,0.6");
  check("span", (text) => isDecimal(text) && Number(text) > 1e-300, "a number above 1e-300");
  check("resolution", (text) => /^[1-9]\d{0,8}x[1-9]\d{0,8}$/.test(text), "WIDTHxHEIGHT, such as 1920x1080");
  return view;
}

/**
 * Makes one step of the history of each gesture, at its end. A new address costs the browser as much as a coarse
 * picture does, and it allows only so many in a second.
 */
export class Trail {
  #timer = 0;

  /**
   * @param {View} view
   * @param {Gesture} gesture
   */
  record(view, gesture) {
    // One view has one address, in whatever order its values were set.
    const { center, span, ...rest } = view;
    const hash = `#${queryOf({ center, span, ...Object.fromEntries(Object.entries(rest).sort()) })}`;
    this.abandon();
    if (gesture === "arriving") history.replaceState(null, "", hash);
    else if (gesture === "running") this.#timer = setTimeout(() => this.record(view, "done"), PAUSE);
    else if (gesture === "done" && hash !== location.hash) history.pushState(null, "", hash);
  }

  /** Forgets the gesture, as when the user has gone Back in the middle of it. */
  abandon() {
    clearTimeout(this.#timer);
  }
}
