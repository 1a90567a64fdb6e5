// The small picture: the Julia set of the point under the cursor, or in a Julia set, where its constant lies.

import { placesFor } from "./decimal.js";
import { element, find, pen, write } from "./dom.js";
import { middle, position } from "./frame.js";
import { isUnanswered, pixels } from "./server.js";
import { offsetOf, parts, pointAt } from "./view.js";
import { whole } from "./whole.js";

/** @import { Job } from "./painter.js" */
/** @import { Offset, View } from "./view.js" */

const SIZE = { width: 256, height: 192 };
/** It must keep up with the cursor. */
const MOST_ITERATIONS = 300;
/** A cursor that stands still for so many milliseconds has chosen its point. */
const REST = 200;

export class Twin {
  /** The constant of the Julia set that is previewed or shown. */
  point = "0,0";
  /**
   * The point that the cursor last rested on. The preview goes back to it when the cursor leaves the picture, since
   * the points that it crossed on the way were not meant.
   * @type {string | undefined}
   */
  #chosen;
  #restTimer = 0;
  /** A click holds the point, wherever the cursor goes. */
  #isPinned = false;
  /** @type {View | undefined} */
  #wanted;
  #isBusy = false;
  #awaitsServer = false;
  #canvas = Object.assign(find("twin-picture", HTMLCanvasElement), SIZE);

  /**
   * The view has changed, which frees the point. One that is no longer in view gives way to the view's centre.
   * @param {Job} job
   */
  follow({ view, frame }) {
    this.unpin();
    clearTimeout(this.#restTimer);
    /** @type {(offset: number, side: number) => boolean} */
    const isWithin = (offset, side) => Math.abs(offset * frame.width) <= middle(side);
    const { x, y } = offsetOf(view, this.point);
    const isInView = this.#chosen && isWithin(x, frame.width) && isWithin(y, frame.height);
    this.#chosen = view.julia ?? (isInView ? this.point : view.center);
    this.#show(view, this.#chosen);
  }

  /**
   * @param {Job} job
   * @param {Offset} at
   */
  hover({ view, frame }, at) {
    if (view.julia || this.#isPinned) return;
    this.#show(view, pointAt(view, at, placesFor((10 * Number(view.span)) / frame.width)));
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => {
      this.#chosen = this.point;
    }, REST);
  }

  /**
   * The cursor has left the picture.
   * @param {Job} job
   */
  leave({ view }) {
    clearTimeout(this.#restTimer);
    if (this.#chosen) this.#show(view, this.#chosen);
  }

  /**
   * @param {Job} job
   * @param {Offset} at
   */
  pin(job, at) {
    if (job.view.julia) return;
    this.unpin();
    this.hover(job, at);
    [this.#chosen, this.#isPinned] = [this.point, true];
    const { left, top } = position(job.frame, at);
    Object.assign(element("pin").style, { left: `${left}px`, top: `${top}px` });
    element("pin").hidden = false;
    write("twin-hint", "Held; Esc lets it go");
  }

  unpin() {
    this.#isPinned = false;
    element("pin").hidden = true;
    write("twin-hint", "Click a point to hold it");
  }

  /** Draws the preview again, if the server gave no answer for it. */
  retry() {
    if (this.#awaitsServer && !this.#isBusy) this.#draw();
  }

  /**
   * @param {View} view
   * @param {string} point
   */
  #show(view, point) {
    this.point = point;
    const julia = view.julia ? undefined : point;
    /** @type {View} */
    const wanted = {
      ...whole(SIZE, julia),
      julia,
      "max-iter": Number(view["max-iter"]) < MOST_ITERATIONS ? view["max-iter"] : String(MOST_ITERATIONS),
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
    element("twin-hint").hidden = Boolean(view.julia);
    if (JSON.stringify(wanted) === JSON.stringify(this.#wanted)) return;
    this.#wanted = wanted;
    if (!this.#isBusy) this.#draw();
  }

  /** One request at a time, and always for the latest point. */
  async #draw() {
    this.#isBusy = true;
    for (let view = this.#wanted; view; view = view === this.#wanted ? undefined : this.#wanted) {
      // What is wrong with the view or the server, the large picture tells.
      this.#awaitsServer = false;
      const got = await pixels(view, SIZE, {}).catch((error) => {
        this.#awaitsServer = isUnanswered(error);
      });
      if (got) pen(this.#canvas).putImageData(got.image, 0, 0);
      else pen(this.#canvas).clearRect(0, 0, SIZE.width, SIZE.height);
      this.#canvas.dataset.julia = (got && view.julia) ?? "";
    }
    this.#isBusy = false;
  }
}
