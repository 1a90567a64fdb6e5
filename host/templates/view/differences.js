// Where the view's format differs from f64, or in a deep view from finer fixed point:
// a count, a small map, and marks over the picture.

import { element, find, grouped, pen, write } from "./dom.js";
import { Layer } from "./layer.js";
import { describe, Refusal } from "./server.js";

/** @import { ChosenJob, Job } from "./painter.js" */
/** @import { Task } from "./task.js" */

const MAP_SIDE = 300;
/** Shrinking thins a lone pixel to nearly nothing, so the marks are laid on the map so many times. */
const COATS = 6;

export class Differences {
  #marks = new Layer("marks", "clear");
  #map = find("map", HTMLCanvasElement);
  #switch = find("show-marks", HTMLInputElement);
  /** @type {Job | undefined} */
  #marked;

  constructor() {
    this.#switch.addEventListener("change", () => this.#placeMarks());
  }

  /** The view has changed. */
  expire() {
    this.#marked = undefined;
    this.#placeMarks();
  }

  clear() {
    pen(this.#map).clearRect(0, 0, MAP_SIDE, MAP_SIDE);
    write("share", "–");
    write("count", "");
    element("differences").ariaBusy = "false";
  }

  /**
   * @param {ChosenJob} job
   * @param {Task} task
   * @param {HTMLCanvasElement} picture
   */
  async show(job, task, picture) {
    const [{ view, chosen, frame }, { format }] = [job, job.chosen];
    let remark = "Choose another format to see where it strays.";
    const answer = await describe("differences", chosen, frame, task).catch((error) => {
      if (!(error instanceof Refusal && error.status === 400)) throw error;
      remark = error.message;
    });
    const found = answer?.against === format ? undefined : answer;
    const png = found && Uint8Array.from(atob(found.map), (byte) => byte.charCodeAt(0));
    const marks = png && (await createImageBitmap(new Blob([png])));
    if (task.signal.aborted) marks?.close();
    task.signal.throwIfAborted();

    const shrink = MAP_SIDE / Math.max(frame.width, frame.height);
    const [width, height] = [Math.ceil(frame.width * shrink), Math.ceil(frame.height * shrink)];
    const map = pen(Object.assign(this.#map, { width, height }));
    map.globalAlpha = 0.35;
    map.drawImage(picture, 0, 0, width, height);
    if (found && marks) {
      map.globalAlpha = 1;
      map.imageSmoothingQuality = "medium";
      for (let coat = 0; coat < COATS; coat++) map.drawImage(marks, 0, 0, width, height);
      this.#marks.begin(view, frame);
      this.#marks.pen.drawImage(marks, 0, 0);
      marks.close();
      this.#marked = job;
      this.#placeMarks();
      remark = `${grouped(found.count)} of the pixels differ in ${format}`;
      if (found.is_beyond_f64) remark += `, but this view is too fine for ${found.against} itself`;
    }
    write("yardstick", answer?.against ?? "f64");
    write("share", found ? `${grouped((100 * found.count) / (frame.width * frame.height), 3)}%` : "–");
    write("count", remark);
    element("differences").ariaBusy = "false";
  }

  #placeMarks() {
    if (this.#marked && this.#switch.checked) this.#marks.place(this.#marked.view, this.#marked.frame);
    else this.#marks.canvas.hidden = true;
  }
}
