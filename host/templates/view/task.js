// Work that may take long. Once it has, a line over the picture says what it is and how far it has come, and can
// cancel it.

import { element, make } from "./dom.js";

/** The milliseconds that work may take without a sign. */
const QUIET = 400;

/** @type {Set<Task>} */
const shown = new Set();

export class Task {
  /** The server reports the progress of a request under this name. */
  name = "";
  #controller = new AbortController();
  signal = this.#controller.signal;
  #step = { label: "", from: 0, to: 1 };
  /** @type {{ row: HTMLElement, label: HTMLElement, bar: HTMLProgressElement } | undefined} */
  #line;
  #timer = setTimeout(() => this.#appear(), QUIET);

  /**
   * Names the next request.
   * @param {string} label
   * @param {number} from The share of the labelled work that is done before this request.
   * @param {number} to The share that is done after it.
   */
  step(label, from = 0, to = 1) {
    this.name = crypto.randomUUID();
    this.#step = { label, from, to };
    this.show(0);
    return this;
  }

  /** @param {number} share That of the present request. */
  show(share) {
    if (!this.#line) return;
    const [{ label, from, to }, { bar }] = [this.#step, this.#line];
    const done = from + share * (to - from);
    this.#line.label.textContent = done > 0 ? `${label}: ${Math.floor(100 * done)}%` : `${label}…`;
    if (done > 0) bar.value = done;
    else bar.removeAttribute("value");
  }

  cancel() {
    this.#controller.abort();
  }

  end() {
    clearTimeout(this.#timer);
    this.#line?.row.remove();
    shown.delete(this);
  }

  #appear() {
    const [row, label, bar] = [make("div"), make("span"), make("progress")];
    row.append(label, bar, make("button", { textContent: "Cancel", onclick: () => this.cancel() }));
    // The lines stand on the bottom edge, so a new one on top leaves the others' buttons where they are.
    element("tasks").prepend(row);
    this.#line = { row, label, bar };
    shown.add(this);
    this.show(0);
  }
}

/** @param {Record<string, number>} progress The server's, by the requests' names. */
export function showProgress(progress) {
  for (const task of shown) {
    const share = progress[task.name];
    if (share !== undefined) task.show(share);
  }
}
