// The message over the picture, with buttons that put the matter right.

import { element, make, write } from "./dom.js";
import { Refusal } from "./server.js";

/** @import { Answers } from "./server.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Remedies
 * @property {(changes: Partial<View>) => void} change
 * @property {() => void} retry
 * @property {() => void} restart
 * @property {() => void} zoomOut
 * @typedef {{ kind: "warning" | "failure", title: string, text: string, actions?: Record<string, () => void> }} Message
 */

/** @type {Message} */
const SILENCE = {
  kind: "failure",
  title: "The server doesn't answer",
  text: "If `mandelpipe view` has stopped, start it again. This page keeps your place, and will go on by itself.",
};

/** @param {unknown} error */
const textOf = (error) => (error instanceof Error ? error.message : String(error));

export class Notice {
  #remedies;
  /** @type {Message | undefined} */
  #message;
  /** While the server is silent, that hides any other message. */
  #isSilent = false;
  /**
   * The message that the user has closed. A warning stays closed while the next views have it too.
   * @type {Message | undefined}
   */
  #closed;

  /** @param {Remedies} remedies */
  constructor(remedies) {
    this.#remedies = remedies;
    element("notice-close").addEventListener("click", () => {
      this.#closed = this.#isSilent ? SILENCE : this.#message;
      this.#render();
    });
  }

  /** @param {boolean} doesAnswer */
  tellOfServer(doesAnswer) {
    if (this.#isSilent === !doesAnswer) return;
    this.#isSilent = !doesAnswer;
    this.#render();
  }

  /**
   * Says why a view shows no detail, or else takes the notice away.
   * @param {View} view
   * @param {Answers["scene"]} scene
   */
  describe(view, { warning, is_inside_set, chosen }) {
    if (warning) {
      const actions = this.#finer(view, warning);
      this.#show({ kind: "warning", title: `Too fine for ${chosen.format}`, text: warning, actions });
    } else if (is_inside_set) {
      const text = "None of the points that were tried here escapes. The detail is along the set's edge.";
      const actions = { "Zoom out": this.#remedies.zoomOut };
      this.#show({ kind: "warning", title: "This view is inside the set", text, actions });
    } else this.#show(undefined);
  }

  /**
   * Offers `auto` for a black picture whose max_iter was given, unless there is another reason for it.
   * @param {View} view
   */
  explainBlack(view) {
    if (this.#message || view["max-iter"] === "auto") return;
    const text = `No pixel escapes within a max_iter of ${view["max-iter"]}. This view may need more.`;
    this.#show({ kind: "warning", title: "The picture is black", text, actions: this.#useAuto(view, "max-iter") });
  }

  cancelled() {
    const [text, actions] = ["The work on this view is not finished.", { "Draw it again": this.#remedies.retry }];
    this.#show({ kind: "warning", title: "Cancelled", text, actions });
  }

  /**
   * A failure that is not the view's.
   * @param {string} title
   * @param {unknown} error
   */
  report(title, error) {
    this.#show({ kind: "failure", title, text: textOf(error) });
  }

  /**
   * @param {View | undefined} view
   * @param {unknown} error
   * @param {boolean} hasBoard
   */
  fail(view, error, hasBoard) {
    const [{ change, retry, restart }, text] = [this.#remedies, textOf(error)];
    const onCpu = view && view.backend !== "cpu" ? { "Use the CPU": () => change({ backend: "cpu" }) } : undefined;
    if (error instanceof Refusal && error.status === 503 && onCpu) {
      const ofBoard = hasBoard ? "The board is lost" : "No board to draw with";
      const title = view?.backend === "gpu" ? "No GPU to draw with" : ofBoard;
      this.#show({ kind: "failure", title, text, actions: { ...onCpu, "Try again": retry } });
    } else {
      const actions = { ...(view && this.#finer(view, text)), ...onCpu, "Start again": restart };
      this.#show({ kind: "failure", title: "This view can't be drawn", text, actions });
    }
  }

  /**
   * A button for `auto` as the format, if the server's message names it.
   * @param {View} view
   * @param {string} text
   */
  #finer(view, text) {
    return view.format !== "auto" && text.includes("--format auto") ? this.#useAuto(view, "format") : {};
  }

  /**
   * A board has only its own format, and its own limit on max_iter.
   * @param {View} view
   * @param {"format" | "max-iter"} key
   */
  #useAuto(view, key) {
    const [where, backend] = view.backend === "board" ? [" on the CPU", "cpu"] : ["", view.backend];
    return { [`Use auto${where}`]: () => this.#remedies.change({ [key]: "auto", backend }) };
  }

  /** @param {Message | undefined} message */
  #show(message) {
    const staysClosed = message?.kind === "warning" && message.title === this.#closed?.title;
    if (staysClosed) this.#closed = message;
    this.#message = message;
    this.#render();
  }

  #render() {
    const message = this.#isSilent ? SILENCE : this.#message;
    if (message !== this.#closed) this.#closed = undefined;
    element("notice").hidden = !message || message === this.#closed;
    if (!message) return;
    write("notice-title", message.title);
    write("notice-text", message.text);
    const buttons = Object.entries(message.actions ?? {}).map(([textContent, onclick], n) =>
      make("button", { textContent, onclick, className: n === 0 ? "main" : "" }),
    );
    element("notice-actions").replaceChildren(...buttons);
    element("notice").classList.toggle("failure", message.kind === "failure");
  }
}
