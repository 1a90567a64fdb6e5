// The picture's size in pixels, and its place on the stage.

import { element } from "./dom.js";
import { parts } from "./view.js";

/** @import { Opening } from "./server.js" */
/** @import { Offset, Size } from "./view.js" */

/** @typedef {Size & { scale: number }} Frame `scale` is the CSS pixels for each of its own. */

/** Finer pixels than this take time and can't be seen. */
const MOST_DENSITY = 2;

/**
 * Fills the stage, or fits a picture of a fixed size into it.
 * @param {{ resolution?: string }} view
 * @param {Opening} limits
 * @returns {Frame}
 */
export function layOut(view, limits) {
  const stage = element("stage");
  const [across, down] = [Math.max(stage.clientWidth, 1), Math.max(stage.clientHeight, 1)];
  const density = Math.min(
    devicePixelRatio,
    MOST_DENSITY,
    limits.longest_side / Math.max(across, down),
    Math.sqrt(limits.most_pixels / (across * down)),
  );
  const natural = [across, down].map((side) => Math.max(1, Math.floor(side * density)));
  const [width = 1, height = 1] = view.resolution ? parts(view.resolution, "x").map(Number) : natural;
  const scale = view.resolution ? Math.min(across / width, down / height) : 1 / density;
  Object.assign(element("picture").style, {
    width: `${width * scale}px`,
    height: `${height * scale}px`,
    left: `${Math.floor((across - width * scale) / 2)}px`,
    top: `${Math.floor((down - height * scale) / 2)}px`,
  });
  return { width, height, scale };
}

/**
 * The pixels from a picture's edge to its view's centre, which is the middle of a pixel.
 * @param {number} side
 */
export const middle = (side) => Math.floor(side / 2) + 0.5;

/**
 * CSS pixels from the picture's top left corner.
 * @param {Frame} frame
 * @param {Offset} offset
 */
export function position({ width, height, scale }, { x, y }) {
  return { left: (middle(width) + x * width) * scale, top: (middle(height) + y * width) * scale };
}

/**
 * @param {Frame} frame
 * @param {{ clientX: number, clientY: number }} event
 * @returns {Offset}
 */
export function offsetUnder({ width, height, scale }, { clientX, clientY }) {
  const { left, top } = element("picture").getBoundingClientRect();
  return {
    x: ((clientX - left) / scale - middle(width)) / width,
    y: ((clientY - top) / scale - middle(height)) / width,
  };
}
