// Draws the latest view: the old picture moved at once, then a coarse one, then sharp strips from the middle outwards.

import { element } from "./dom.js";
import { Layer } from "./layer.js";
import { describe, pixels } from "./server.js";
import { Task } from "./task.js";

/** @import { Frame } from "./frame.js" */
/** @import { Answers } from "./server.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {{ view: View, frame: Frame, chosen?: View }} Job `chosen` is the view with a value for each `auto`.
 * @typedef {Required<Job>} ChosenJob
 * @typedef {{ picture: HTMLCanvasElement, took: number, isBlack: boolean }} Drawn `took` is the server's milliseconds.
 * @typedef {object} Audience Hears of a job until it is stale, which cancels the task.
 * @property {(job: Job, scene: Answers["scene"]) => void} described
 * @property {(job: ChosenJob, task: Task, drawn: Drawn) => Promise<void>} sharp
 * @property {() => void} cancelled The user has cancelled the task.
 * @property {(job: Job, error: unknown) => void} failed
 */

/** The server's milliseconds that a coarse picture and a strip should take. */
const [COARSE_TIME, STRIP_TIME] = [2, 20];
const [FEWEST_COARSE_PIXELS, MOST_COARSE_PIXELS, MOST_STRIP_PIXELS, FEWEST_ROWS] = [600, 40_000, 500_000, 16];
/** A frame that will take more milliseconds than this gets a picture between the coarse and the sharp one. */
const SLOW_FRAME = 600;
/** The milliseconds that a coarse picture gets to arrive, even if it is stale. Without them, a long drag would show none. */
const GRACE = 150;
/** The milliseconds that a view must stand still to be worth drawing sharply. */
const REST = 50;
/** The least max_iter of `auto`, and how far one may zoom out before its last choice is a worse guess than that. */
const [LEAST_AUTO, GUESS_REACH] = [256, 100];
/** What makes two pictures of one place look different. */
const LOOK = /** @type {const} */ (["julia", "max-iter", "radius", "inclusive", "format", "palette", "backend"]);

export class Painter {
  #coarse = new Layer("coarse", "opaque");
  /** The last finished picture, which lies under the one that is being drawn. */
  #finished = new Layer("finished", "opaque");
  #drawing = new Layer("drawing", "clear");
  /** @type {Job | undefined} */
  #job;
  /** @type {Task | undefined} */
  #task;
  /**
   * When the task asked for its first picture, until that has come.
   * @type {number | undefined}
   */
  #coarseSince;
  /** Pixels for each of the server's milliseconds on the last coarse picture, and the max_iter that it had. */
  #pace = { rate: 0, maxIter: LEAST_AUTO };
  /**
   * The last view that the server described.
   * @type {View | undefined}
   */
  #lastChosen;
  #audience;

  /** @param {Audience} audience */
  constructor(audience) {
    this.#audience = audience;
  }

  /** @param {Job} job */
  show(job) {
    if (job.view.backend !== this.#job?.view.backend) this.#pace.rate = job.view.backend === "board" ? 0 : 2000;
    this.#job = job;
    this.#place();
    report("moved", 0);
    const task = this.#task;
    if (!task) this.#run();
    else if (this.#coarseSince === undefined) task.cancel();
    else setTimeout(() => task.cancel(), this.#coarseSince + GRACE - performance.now());
  }

  /** Abandons the work in hand, for there is no view to draw. */
  stop() {
    this.#job = undefined;
    this.#task?.cancel();
    report("failed", 0);
  }

  /**
   * A view's max_iter. For `auto` it is the last one that was chosen nearby, so that no picture waits for the choice.
   * @param {View} view
   */
  maxIterFor(view) {
    if (view["max-iter"] !== "auto") return Number(view["max-iter"]);
    const last = this.#lastChosen;
    const isNear = last && last.julia === view.julia && Number(view.span) < GUESS_REACH * Number(last.span);
    return isNear ? Number(last["max-iter"]) : LEAST_AUTO;
  }

  async #run() {
    for (let job = this.#job; job; job = job === this.#job ? undefined : this.#job) {
      const task = new Task();
      this.#task = task;
      try {
        await this.#paint(job, task);
      } catch (error) {
        if (job !== this.#job) this.#pace.rate /= this.#coarseSince === undefined ? 1 : 4;
        else if (task.signal.aborted) this.#audience.cancelled();
        else this.#audience.failed(job, error);
      }
      task.end();
    }
    this.#task = undefined;
  }

  /**
   * @param {Job} job
   * @param {Task} task
   */
  async #paint(job, task) {
    const [{ view, frame }, guess] = [job, String(this.maxIterFor(job.view))];
    this.#coarseSince = performance.now();
    let count = await this.#paintCoarse(job, { ...view, "max-iter": guess }, task);
    this.#coarseSince = undefined;
    if (job !== this.#job) return;
    report("coarse", 0);

    await rest(task.signal);
    const scene = await describe("scene", view, frame, task.step("Choosing the format and max_iter"));
    const chosenJob = Object.assign(job, { chosen: scene.chosen });
    if (view["max-iter"] === "auto") this.#lastChosen = scene.chosen;
    this.#audience.described(job, scene);
    const draft = { ...scene.chosen, format: scene.draft_format ?? scene.chosen.format };
    if (draft["max-iter"] !== guess) count = await this.#paintCoarse(job, draft, task);

    const all = frame.width * frame.height;
    if (all / this.#pace.rate > SLOW_FRAME && all / 16 > 2 * count) await this.#paintCoarse(job, draft, task, all / 16);
    if (scene.draft_format) await this.#paintSharp(job, draft, task, `Drawing a draft in ${draft.format}`);
    const drawn = await this.#paintSharp(job, scene.chosen, task, "Drawing");
    report("sharp", 0);
    await this.#audience.sharp(chosenJob, task, drawn);
  }

  /**
   * As many pixels as should take COARSE_TIME. At worst, the time grows with max_iter.
   * @param {View} view
   */
  #coarseCount(view) {
    const rate = this.#pace.rate * Math.min(1, (this.#pace.maxIter + 1) / (Number(view["max-iter"]) + 1));
    return Math.min(Math.max(rate * COARSE_TIME, FEWEST_COARSE_PIXELS), MOST_COARSE_PIXELS);
  }

  /**
   * Gives the count.
   * @param {Job} job
   * @param {View} asked The job's view, with a number for max_iter.
   * @param {Task} task
   * @param {number} count About how many pixels to compute.
   */
  async #paintCoarse({ view, frame }, asked, task, count = this.#coarseCount(asked)) {
    const width = Math.min(Math.ceil(Math.sqrt((count * frame.width) / frame.height)), frame.width);
    // One more row covers what rounding the middle leaves bare.
    const size = { width, height: Math.min(Math.ceil((width * frame.height) / frame.width) + 1, frame.height) };
    const { image, took } = await pixels(asked, size, task.step("Drawing a preview"));
    this.#pace = { rate: (size.width * size.height) / took, maxIter: Number(asked["max-iter"]) };
    this.#coarse.begin(view, size);
    this.#coarse.pen.putImageData(image, 0, 0);
    for (const old of [this.#finished, this.#drawing]) {
      if (old.step > this.#coarse.step || LOOK.some((key) => old.view?.[key] !== view[key])) old.forget();
    }
    this.#place();
    return count;
  }

  /**
   * @param {Job} job
   * @param {View} asked The job's view, with a value for each `auto`.
   * @param {Task} task
   * @param {string} label
   * @returns {Promise<Drawn>}
   */
  async #paintSharp({ view, frame }, asked, task, label) {
    const layer = this.#drawing;
    let [top, bottom, total, pace] = [frame.height >> 1, frame.height >> 1, 0, this.#pace.rate];
    let isBlack = true;
    while (bottom - top < frame.height) {
      const wanted = Math.floor(Math.min(pace * STRIP_TIME, MOST_STRIP_PIXELS) / frame.width);
      const isUpwards = top > frame.height - bottom;
      const count = Math.min(Math.max(wanted, FEWEST_ROWS), isUpwards ? top : frame.height - bottom);
      const first = isUpwards ? top - count : bottom;
      task.step(label, (bottom - top) / frame.height, (bottom - top + count) / frame.height);
      const { image, took } = await pixels(asked, frame, task, [first, count]);
      pace = (frame.width * count) / took;
      if (top === bottom) {
        layer.begin(view, frame);
        this.#place();
      }
      layer.pen.putImageData(image, 0, first);
      isBlack &&= image.data.every((level, n) => level === 0 || n % 4 === 3);
      [top, bottom, total] = [Math.min(top, first), Math.max(bottom, first + count), total + took];
      report("coarse", (bottom - top) / frame.height);
    }
    this.#finished.begin(view, frame);
    this.#finished.pen.drawImage(layer.canvas, 0, 0);
    layer.forget();
    this.#place();
    return { picture: this.#finished.canvas, took: total, isBlack };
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
