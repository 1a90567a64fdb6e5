// Asking the server. Aborting a request closes its connection, and that cancels its work there.

import { queryOf, sized } from "./view.js";

/** @import { LooseView, Size, View } from "./view.js" */

/**
 * @typedef {object} Opening
 * @property {string} run
 * @property {LooseView} view
 * @property {number} [least_height]
 * @property {Record<"units" | "unroll" | "skip", string>} design
 * @property {{ format: string, max_iter: number }} [board]
 * @property {string[]} keys
 * @property {string[]} formats
 * @property {string[]} palettes
 * @property {string[]} skips
 * @property {number} longest_side
 * @property {number} most_pixels
 */

/** @typedef {{ signal?: AbortSignal, name?: string }} Asker What can abort a request, and ask for its progress. */

/** A request that was not served. Its status is 0 if there was no answer, or only a part of one. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const isUnanswered = (error) => error instanceof Refusal && error.status === 0;

/**
 * @template T
 * @param {string} path
 * @param {Record<string, string | undefined>} values
 * @param {Asker} asker
 * @param {(response: Response) => Promise<T>} read It throws if the body is not whole.
 */
async function ask(path, values, { signal, name }, read) {
  try {
    const response = await fetch(`${path}?${queryOf(values)}`, { signal, headers: name ? { task: name } : {} });
    if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
    const answer = await read(response);
    signal?.throwIfAborted();
    return answer;
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof Refusal ? error : new Refusal(0, "The server's reply did not arrive.");
  }
}

/**
 * What the server has no value for is left out.
 * @param {Response} response
 */
const json = async (response) => JSON.parse(await response.text(), (_, value) => value ?? undefined);

/** @type {() => Promise<Opening>} */
export const askOpening = () => ask("opening", {}, {}, json);

/** @type {(signal: AbortSignal) => Promise<{ run: string, progress: Record<string, number> }>} */
export const askStatus = (signal) => ask("status", {}, { signal }, json);

/** @type {(view: View, size: Size, asker: Asker) => Promise<Blob>} */
export const askPng = (view, size, asker) => ask("picture.png", sized(view, size), asker, (reply) => reply.blob());

/**
 * A strip of a picture, or with no rows a preview of all of it, and the milliseconds that the server took. For a
 * preview, `auto` takes a format without trying it.
 * @param {View} view
 * @param {Size} size
 * @param {Asker} asker
 * @param {[top: number, count: number]} [rows]
 */
export function pixels(view, size, asker, rows) {
  return ask(rows ? "pixels" : "preview", { ...sized(view, size), rows: rows?.join() }, asker, async (response) => ({
    image: new ImageData(new Uint8ClampedArray(await response.arrayBuffer()), size.width, rows?.[1] ?? size.height),
    took: Number(response.headers.get("server-timing")?.split("dur=")[1]),
  }));
}

/**
 * The JSON for a description of a view.
 * @typedef {object} Answers
 * @property {Record<"command" | "device", string> & Partial<Record<"warning" | "draft_format", string>>
 *   & { chosen: View, is_inside_set: boolean }} scene
 * @property {{ count: number, against: string, is_beyond_f64: boolean, map: string }} differences
 * @property {Record<"design" | "clock" | "time" | "bottleneck" | "verdict", string>
 *   & Partial<Record<"target" | "size" | "wait", string>>
 *   & Record<"units" | "unroll" | "cycles" | "seconds", number> & { warnings: string[] }} forecast
 */

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {View} view
 * @param {Size} size
 * @param {Asker} asker
 * @returns {Promise<Answers[Path]>}
 */
export function describe(path, view, size, asker) {
  return ask(path, sized(view, size), asker, json);
}
