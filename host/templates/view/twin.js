// The small picture: the Julia set of the point under the cursor, or in a Julia set, where its constant lies.

import { placesFor } from "./decimal.js";
import { element, find, pen, write } from "./dom.js";
import { position } from "./frame.js";
import { pixels } from "./server.js";
import { offsetOf, parts, pointAt, whole } from "./view.js";

/** @import { Frame } from "./frame.js" */
/** @import { Offset, View } from "./view.js" */

const SIZE = { width: 256, height: 192 };
/** It must keep up with the cursor. */
const MOST_ITERATIONS = 300;

export class Twin {
  /** The constant of the Julia set that is previewed or shown. */
  point = "0,0";
  /** A click holds the point, so that the cursor can go to the preview without changing it. */
  #isPinned = false;
  /** @type {View | undefined} */
  #wanted;
  #isBusy = false;
  #canvas = Object.assign(find("twin-picture", HTMLCanvasElement), SIZE);

  /**
   * The view has changed, which frees the point.
   * @param {View} view
   * @param {boolean} hasJumped Whether the point should go to the middle, for the old one means nothing here.
   */
  follow(view, hasJumped) {
    this.unpin();
    this.#show(view, view.julia ?? (hasJumped ? view.center : this.point));
  }

  /**
   * @param {View} view
   * @param {Frame} frame
   * @param {Offset} at
   */
  hover(view, frame, at) {
    if (view.julia || this.#isPinned) return;
    this.#show(view, pointAt(view, at, placesFor((10 * Number(view.span)) / frame.width)));
  }

  /**
   * @param {View} view
   * @param {Frame} frame
   * @param {Offset} at
   */
  pin(view, frame, at) {
    if (view.julia) return;
    this.unpin();
    this.hover(view, frame, at);
    this.#isPinned = true;
    const { left, top } = position(frame, at);
    Object.assign(element("pin").style, { left: `${left}px`, top: `${top}px` });
    element("pin").hidden = false;
  }

  unpin() {
    this.#isPinned = false;
    element("pin").hidden = true;
  }

  /**
   * @param {View} view
   * @param {string} point
   */
  #show(view, point) {
    this.point = point;
    /** @type {View} */
    const wanted = {
      ...whole(SIZE, view.julia ? undefined : point),
      "max-iter": String(Math.min(Number(view["max-iter"]), MOST_ITERATIONS)),
      format: "f64",
      palette: view.palette,
      backend: "cpu",
    };
    const [re, im] = parts(point).map((part) => Number(Number(part).toFixed(4)));
    write("twin-point", `c = ${re} ${Number(im) < 0 ? "−" : "+"} ${Math.abs(Number(im))}i`.replace("-", "−"));
    write("twin-action", view.julia ? "← Mandelbrot" : "Julia set →");
    const { left, top } = position({ ...SIZE, scale: 100 }, offsetOf(wanted, point));
    Object.assign(element("twin-mark").style, { left: `${left / SIZE.width}%`, top: `${top / SIZE.height}%` });
    element("twin-mark").hidden = !view.julia;
    if (JSON.stringify(wanted) === JSON.stringify(this.#wanted)) return;
    this.#wanted = wanted;
    if (!this.#isBusy) this.#draw();
  }

  /** One request at a time, and always for the latest point. */
  async #draw() {
    this.#isBusy = true;
    for (let view = this.#wanted; view; view = view === this.#wanted ? undefined : this.#wanted) {
      // What is wrong with the view or the server, the large picture tells.
      const got = await pixels(view, SIZE).catch(() => undefined);
      if (got) pen(this.#canvas).putImageData(got.image, 0, 0);
      else pen(this.#canvas).clearRect(0, 0, SIZE.width, SIZE.height);
      this.#canvas.dataset.julia = view.julia ?? "";
    }
    this.#isBusy = false;
  }
}
