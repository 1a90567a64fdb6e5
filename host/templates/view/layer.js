// A canvas that knows which view it holds, and so can stand in its place in any other.

import { find, pen } from "./dom.js";
import { middle, position } from "./frame.js";
import { offsetOf } from "./view.js";

/** @import { Frame } from "./frame.js" */
/** @import { Size, View } from "./view.js" */

/** Magnified or shrunk by more than this, a picture shows nothing. */
const MOST_STRETCH = 256;

export class Layer {
  /** @type {View | undefined} */
  view;

  /**
   * @param {string} id
   * @param {"opaque" | "clear"} ground The browser need not draw what lies under an opaque one.
   */
  constructor(id, ground) {
    this.canvas = find(id, HTMLCanvasElement);
    this.pen = pen(this.canvas, ground === "clear");
  }

  /** The distance between its pixels' points. */
  get step() {
    return Number(this.view?.span) / this.canvas.width;
  }

  /**
   * Clears it for a view.
   * @param {View} view
   * @param {Size} size
   */
  begin(view, { width, height }) {
    this.view = view;
    if (this.canvas.width === width && this.canvas.height === height) this.pen.clearRect(0, 0, width, height);
    else Object.assign(this.canvas, { width, height });
  }

  forget() {
    this.view = undefined;
    this.canvas.hidden = true;
  }

  /**
   * Moves it to where its points are in `view`. The browser's compositor does the work.
   * @param {View} view
   * @param {Frame} frame
   */
  place(view, frame) {
    const stretch = Number(this.view?.span) / Number(view.span);
    this.canvas.hidden = !(stretch < MOST_STRETCH && stretch > 1 / MOST_STRETCH);
    if (!this.view || this.canvas.hidden) return;
    const { width, height, style } = this.canvas;
    const scale = (stretch * frame.width * frame.scale) / width;
    const { left, top } = position(frame, offsetOf(view, this.view.center));
    style.transform = `translate(${left - middle(width) * scale}px, ${top - middle(height) * scale}px) scale(${scale})`;
  }
}
