// A view, and the ways to move it. Its values are the flags' texts, as the address and the server have them.

import { minus, placesFor, plus } from "./decimal.js";

/**
 * @typedef {{ center: string, span: string, "max-iter": string, format: string, palette: string, backend: string }
 *   & Partial<Record<"julia" | "resolution" | "radius" | "inclusive" | "units" | "unroll" | "skip", string>>} View
 * @typedef {Omit<View, "center" | "span"> & Partial<View>} LooseView What it leaves out is as in the whole set's view.
 * @typedef {{ width: number, height: number }} Size
 * @typedef {{ x: number, y: number }} Offset From the picture's middle, rightwards and downwards, in its widths.
 */

/** Further out there is nothing to see, and further in not even the widest format resolves a picture. */
export const [WIDEST, NARROWEST] = [12, 1e-149];
/** No picture has more pixels in a row, so a centre needs no more places than this many give. */
const FINEST = 1e4;

/**
 * @param {string} text
 * @returns {[string, string]}
 */
export function parts(text, separator = ",") {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

/**
 * @param {View} view
 * @param {Offset} offset
 */
export function pointAt(view, { x, y }, places = placesFor(Number(view.span) / FINEST)) {
  const [[re, im], span] = [parts(view.center), Number(view.span)];
  return `${plus(re, x * span, places)},${plus(im, -y * span, places)}`;
}

/**
 * @param {View} view
 * @param {string} point
 * @returns {Offset}
 */
export function offsetOf(view, point) {
  const [[re, im], [middleRe, middleIm], span] = [parts(point), parts(view.center), Number(view.span)];
  const places = placesFor(span / FINEST);
  return { x: minus(re, middleRe, places) / span, y: minus(middleIm, im, places) / span };
}

/**
 * Takes the point at `from` to `to`, and magnifies the picture about it.
 * @param {View} view
 * @param {Offset} from
 * @param {Offset} to
 * @param {number} magnification
 * @returns {View}
 */
export function moved(view, from, to, magnification) {
  const old = Number(view.span);
  const wanted = Math.max(Math.min(old / magnification, Math.max(old, WIDEST)), NARROWEST);
  const span = magnification === 1 ? view.span : String(Number(wanted.toPrecision(5)));
  const ratio = Number(span) / old;
  const shift = { x: from.x - to.x * ratio, y: from.y - to.y * ratio };
  return { ...view, center: pointAt(view, shift, placesFor(Number(span) / FINEST)), span };
}

/**
 * The span that shows at least so much of each axis.
 * @param {Size} size
 * @param {number} across
 * @param {number} down
 */
export function spanFor({ width, height }, across, down) {
  return String(Number(Math.max(across, (down * width) / height).toPrecision(5)));
}

/**
 * Commas are left as they are, for the sake of whoever reads the address.
 * @param {Record<string, string | undefined>} values
 */
export function queryOf(values) {
  const query = new URLSearchParams();
  for (const [key, text] of Object.entries(values)) if (text !== undefined) query.set(key, text);
  return String(query).replaceAll("%2C", ",");
}

/**
 * @param {View} view
 * @param {Size} size
 */
export const sized = (view, { width, height }) => ({ ...view, resolution: `${width}x${height}` });
