// The view that shows a whole set. A key or a turned phone needs it at once, so the page doesn't ask the server.

import { parts, spanFor, WIDEST } from "./view.js";

/** @import { Size } from "./view.js" */

/** A Julia set is outlined by 2 to this power of its points. */
const DEPTH = 9;
const MARGIN = 1.05;

/** @type {(re: number, im: number) => [number, number]} */
function squareRoot(re, im) {
  const size = Math.hypot(re, im);
  return [Math.sqrt((size + re) / 2), (im < 0 ? -1 : 1) * Math.sqrt((size - re) / 2)];
}

/**
 * How far a Julia set reaches from 0 along each axis. The fixed point 1/2 + √(1/4 − c) is in the set, and so are
 * the two points ±√(z − c) that lead to any point z of the set.
 * @param {string} julia
 */
function reach(julia) {
  const [cRe = 0, cIm = 0] = parts(julia).map(Number);
  const most = { re: 0, im: 0 };
  /** @type {(re: number, im: number, depth: number) => void} */
  const visit = (re, im, depth) => {
    [most.re, most.im] = [Math.max(most.re, Math.abs(re)), Math.max(most.im, Math.abs(im))];
    if (depth === 0) return;
    const [rootRe, rootIm] = squareRoot(re - cRe, im - cIm);
    visit(rootRe, rootIm, depth - 1);
    visit(-rootRe, -rootIm, depth - 1);
  };
  const [re, im] = squareRoot(0.25 - cRe, -cIm);
  visit(0.5 + re, im, DEPTH);
  return most;
}

/**
 * The whole Mandelbrot set, or the whole of a Julia set.
 * @param {Size} size
 * @param {string | undefined} julia
 */
export function whole(size, julia) {
  if (!julia) return { center: "-0.75,0", span: spanFor(size, 3, 2.5) };
  /** @type {(usual: number, half: number) => number} */
  const side = (usual, half) => (half < WIDEST ? Math.max(usual, 2 * half * MARGIN) : usual);
  const { re, im } = reach(julia);
  return { center: "0,0", span: spanFor(size, side(3.2, re), side(2.4, im)) };
}
