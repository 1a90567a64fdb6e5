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
 * A gesture is written to the history at its end: a new address costs the browser as much as a coarse picture does,
 * and it allows only so many in a second. A reload or Back that comes before that is made good afterwards.
 */
export class Trail {
  /**
   * The step that the page is at. `previous` is the `id` of the step before it, if the page made this one.
   * @type {{ address: string, state: { id: string, previous?: string, memory?: Memory } }}
   */
  #step = { address: "", state: { id: "" } };
  /**
   * The latest view, and whether it is to be a step of its own.
   * @type {{ address: string, memory: Memory, isNew: boolean } | undefined}
   */
  #unwritten;
  /** Whether the gesture in hand has its step already. */
  #hasStep = false;
  #timer = 0;

  constructor() {
    addEventListener("pagehide", () => this.#store());
  }

  /**
   * The page has loaded, or has come to another step. Brings the address up to date.
   * @returns {Memory | undefined}
   */
  arrive() {
    clearTimeout(this.#timer);
    const { address, state } = this.#step;
    if (!this.#unwritten?.isNew) this.#store();
    else if (state.previous && history.state?.id === state.previous) {
      // Back was meant to undo the unwritten gesture, and has gone a step too far.
      history.pushState(state, "", address);
      this.#write();
      history.back();
    }
    this.#step = { address: location.hash, state: history.state ?? { id: crypto.randomUUID() } };
    this.#hasStep = false;
    this.#unwritten = withStorage((storage) => {
      const stored = storage.getItem(this.#step.state.id);
      storage.removeItem(this.#step.state.id);
      return stored ? JSON.parse(stored) : undefined;
    });
    this.#write();
    return this.#step.state.memory;
  }

  /**
   * @param {string} address
   * @param {Memory} memory
   * @param {Gesture} gesture
   */
  record(address, memory, gesture) {
    clearTimeout(this.#timer);
    if (gesture === "done") this.#finish();
    const isUsers = gesture !== "arriving" && gesture !== "resized";
    const isNew = isUsers ? !this.#hasStep && address !== location.hash : Boolean(this.#unwritten?.isNew);
    this.#unwritten = { address, memory, isNew };
    if (gesture === "done" || gesture === "arriving") return this.#finish();
    // From the page's first step Back would leave the page, and nothing could make that good.
    if (isNew && !this.#step.state.previous) {
      this.#write();
      this.#hasStep = true;
    }
    if (gesture !== "held") this.release();
  }

  /** The gesture ends after a pause. */
  release() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#finish(), PAUSE);
  }

  /** The picture is finished, so an address from the middle of its gesture should not stay. */
  catchUp() {
    if (this.#hasStep) this.#write();
  }

  #finish() {
    this.#write();
    this.#hasStep = false;
  }

  #write() {
    if (!this.#unwritten) return;
    const [{ address, memory, isNew }, old] = [this.#unwritten, this.#step.state];
    const state = isNew ? { id: crypto.randomUUID(), previous: old.id, memory } : { ...old, memory };
    history[isNew ? "pushState" : "replaceState"](state, "", address);
    [this.#step, this.#unwritten] = [{ address, state }, undefined];
  }

  /** It is too late to write to the step that is being left, so the view waits in the tab's storage. */
  #store() {
    if (this.#unwritten)
      withStorage((storage) => storage.setItem(this.#step.state.id, JSON.stringify(this.#unwritten)));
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
