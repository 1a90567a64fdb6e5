// The browser's history, in which each gesture is one step.

/** @import { LooseView } from "./view.js" */

/**
 * How a view came about: from the address, from a change of the window's size, in a gesture that is still held, in
 * one that lasts until a pause, or in one that is over.
 * @typedef {"arriving" | "resized" | "held" | "running" | "done"} Gesture
 */

/**
 * What a step remembers beside its address.
 * @typedef {object} Memory
 * @property {boolean} isFitted Whether the span was left to the window's shape.
 * @property {Partial<LooseView>} [departure] Where the user left the Mandelbrot set for a Julia set.
 */

/** A pause of so many milliseconds ends a run of the wheel or of a key. */
const PAUSE = 300;

/**
 * A gesture gets its step as it starts, so that Back undoes just that gesture. Its later views are written only when
 * it rests: a new address costs the browser as much as a coarse picture does, and it allows only so many in a second.
 */
export class Trail {
  /** The name of the step that the page is at. */
  #id = "";
  #isInGesture = false;
  /** @type {{ address: string, memory: Memory } | undefined} */
  #unwritten;
  #timer = 0;

  constructor() {
    addEventListener("pagehide", () => this.#leave());
  }

  /**
   * The page has loaded, or has come to another step. Brings that step's address up to date.
   * @returns {Memory | undefined}
   */
  arrive() {
    this.#leave();
    this.#id = history.state?.id ?? crypto.randomUUID();
    this.#unwritten = withStorage((storage) => {
      const kept = storage.getItem(this.#id);
      storage.removeItem(this.#id);
      return kept ? JSON.parse(kept) : undefined;
    });
    this.flush();
    return history.state?.memory;
  }

  /**
   * @param {string} address
   * @param {Memory} memory
   * @param {Gesture} gesture
   */
  record(address, memory, gesture) {
    clearTimeout(this.#timer);
    const lasts = gesture === "held" || gesture === "running";
    if (gesture === "done" || (lasts && !this.#isInGesture)) {
      this.flush();
      const isNew = address !== location.hash;
      if (isNew) this.#id = crypto.randomUUID();
      history[isNew ? "pushState" : "replaceState"]({ id: this.#id, memory }, "", address);
      this.#isInGesture = lasts && isNew;
    } else this.#unwritten = { address, memory };
    if (gesture === "arriving") this.flush();
    else if (gesture !== "held") this.release();
  }

  /** The gesture ends after a pause. */
  release() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.flush();
      this.#isInGesture = false;
    }, PAUSE);
  }

  /** Writes the latest view to the address. */
  flush() {
    const step = this.#unwritten;
    if (step) history.replaceState({ id: this.#id, memory: step.memory }, "", step.address);
    this.#unwritten = undefined;
  }

  /** After a reload or Back it is too late to write to the step, so its last view waits in the tab's storage. */
  #leave() {
    clearTimeout(this.#timer);
    if (this.#unwritten) withStorage((storage) => storage.setItem(this.#id, JSON.stringify(this.#unwritten)));
    [this.#unwritten, this.#isInGesture] = [undefined, false];
  }
}

/**
 * A browser that blocks cookies refuses its storage too.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
