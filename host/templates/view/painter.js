// Draws the latest view: the old picture moved at once, then a coarse one, then sharp strips from the middle outwards.

import { element } from "./dom.js";
import { Layer } from "./layer.js";
import { pixels } from "./server.js";

/** @import { Frame } from "./frame.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {{ view: View, frame: Frame }} Job
 * @typedef {object} Audience Hears of a job until it is stale, which aborts the signal.
 * @property {(job: Job, signal: AbortSignal) => Promise<void>} settled The view has stopped moving.
 * @property {(job: Job, signal: AbortSignal, took: number, picture: HTMLCanvasElement) => Promise<void>} sharp
 * @property {(job: Job, error: unknown) => void} failed
 */

/** The server's milliseconds that a coarse picture and a strip should take. */
const [COARSE_TIME, STRIP_TIME] = [4, 40];
const [FEWEST_COARSE_PIXELS, MOST_COARSE_PIXELS, MOST_STRIP_PIXELS, FEWEST_ROWS] = [600, 40_000, 500_000, 16];
/** A frame that will take more milliseconds than this gets a picture between the coarse and the sharp one. */
const SLOW_FRAME = 600;
/** The milliseconds that a stale coarse picture gets to arrive. Without them, a long drag would show none. */
const GRACE = 150;
/** The milliseconds that a view must stand still to be worth drawing sharply. */
const REST = 50;
/** What makes two pictures of one place look different. */
const LOOK = /** @type {const} */ (["julia", "max-iter", "radius", "inclusive", "format", "palette", "backend"]);

export class Painter {
  #coarse = new Layer("coarse", "opaque");
  /** The last finished picture, which lies under the one that is being drawn. */
  #finished = new Layer("finished", "opaque");
  #drawing = new Layer("drawing", "clear");
  /** @type {Job | undefined} */
  #job;
  /** @type {AbortController | undefined} */
  #work;
  #isCoarse = false;
  /** Pixels for each of the server's milliseconds, on the last coarse picture. */
  #pace = 0;
  #audience;

  /** @param {Audience} audience */
  constructor(audience) {
    this.#audience = audience;
  }

  /** @param {Job} job */
  show(job) {
    if (job.view.backend !== this.#job?.view.backend) this.#pace = job.view.backend === "board" ? 0 : 2000;
    this.#job = job;
    this.#place();
    report("moved", 0);
    const work = this.#work;
    if (!work) this.#run();
    else if (!this.#isCoarse) work.abort();
    else setTimeout(() => work.abort(), GRACE);
  }

  /** Abandons the work in hand, for there is no view to draw. */
  stop() {
    this.#job = undefined;
    this.#work?.abort();
    report("failed", 0);
  }

  async #run() {
    for (let job = this.#job; job; job = job === this.#job ? undefined : this.#job) {
      this.#work = new AbortController();
      try {
        await this.#paint(job, this.#work.signal);
      } catch (error) {
        if (job === this.#job) {
          report("failed", 0);
          this.#audience.failed(job, error);
        } else if (this.#isCoarse) this.#pace /= 4;
      }
    }
    this.#work = undefined;
  }

  /**
   * @param {Job} job
   * @param {AbortSignal} signal
   */
  async #paint(job, signal) {
    const all = job.frame.width * job.frame.height;
    this.#isCoarse = true;
    const count = Math.min(Math.max(this.#pace * COARSE_TIME, FEWEST_COARSE_PIXELS), MOST_COARSE_PIXELS);
    await this.#paintCoarse(job, count, signal);
    this.#isCoarse = false;
    if (job !== this.#job) return;
    report("coarse", 0);

    await rest(signal);
    await this.#audience.settled(job, signal);
    if (all / this.#pace > SLOW_FRAME && all / 16 > 2 * count) await this.#paintCoarse(job, all / 16, signal);
    const took = await this.#paintSharp(job, signal);
    report("sharp", 0);
    await this.#audience.sharp(job, signal, took, this.#finished.canvas);
  }

  /**
   * @param {Job} job
   * @param {number} count About how many pixels to compute.
   * @param {AbortSignal} signal
   */
  async #paintCoarse({ view, frame }, count, signal) {
    const width = Math.min(Math.ceil(Math.sqrt((count * frame.width) / frame.height)), frame.width);
    // One more row covers what rounding the middle leaves bare.
    const size = { width, height: Math.min(Math.ceil((width * frame.height) / frame.width) + 1, frame.height) };
    const { image, took } = await pixels(view, size, signal);
    this.#pace = (size.width * size.height) / took;
    this.#coarse.begin(view, size);
    this.#coarse.pen.putImageData(image, 0, 0);
    for (const old of [this.#finished, this.#drawing]) {
      if (old.step > this.#coarse.step || LOOK.some((key) => old.view?.[key] !== view[key])) old.forget();
    }
    this.#place();
  }

  /**
   * Gives the server's milliseconds.
   * @param {Job} job
   * @param {AbortSignal} signal
   */
  async #paintSharp({ view, frame }, signal) {
    const layer = this.#drawing;
    let [top, bottom, total, pace] = [frame.height >> 1, frame.height >> 1, 0, this.#pace];
    while (bottom - top < frame.height) {
      const wanted = Math.floor(Math.min(pace * STRIP_TIME, MOST_STRIP_PIXELS) / frame.width);
      const isUpwards = top > frame.height - bottom;
      const count = Math.min(Math.max(wanted, FEWEST_ROWS), isUpwards ? top : frame.height - bottom);
      const first = isUpwards ? top - count : bottom;
      const { image, took } = await pixels(view, frame, signal, [first, count]);
      pace = (frame.width * count) / took;
      if (top === bottom) {
        layer.begin(view, frame);
        this.#place();
      }
      layer.pen.putImageData(image, 0, first);
      [top, bottom, total] = [Math.min(top, first), Math.max(bottom, first + count), total + took];
      report("coarse", (bottom - top) / frame.height);
    }
    this.#finished.begin(view, frame);
    this.#finished.pen.drawImage(layer.canvas, 0, 0);
    layer.forget();
    this.#place();
    return total;
  }

  #place() {
    const job = this.#job;
    if (!job) return;
    for (const layer of [this.#coarse, this.#finished, this.#drawing]) layer.place(job.view, job.frame);
  }
}

/**
 * @param {"moved" | "coarse" | "sharp" | "failed"} pass
 * @param {number} progress
 */
function report(pass, progress) {
  element("picture").dataset.pass = pass;
  element("progress").style.transform = `scaleX(${progress})`;
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
function rest(signal) {
  return new Promise((resolve, reject) => {
    setTimeout(resolve, REST);
    signal.addEventListener("abort", reject);
  });
}
