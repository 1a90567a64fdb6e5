// The message over the picture, with buttons that put the matter right.

import { element, write } from "./dom.js";
import { Refusal } from "./server.js";

/** @import { View } from "./view.js" */

/**
 * @typedef {object} Remedies
 * @property {(changes: Partial<View>) => void} change
 * @property {() => void} retry
 * @property {() => void} restart
 */

export class Notice {
  #remedies;
  #hasBoard;

  /**
   * @param {Remedies} remedies
   * @param {boolean} hasBoard
   */
  constructor(remedies, hasBoard) {
    this.#hasBoard = hasBoard;
    this.#remedies = remedies;
  }

  /**
   * Says that the view's format can't resolve it, or else takes the notice away.
   * @param {View} view
   * @param {string | null} warning
   */
  warn(view, warning) {
    if (warning) this.#show("warning", `Too fine for ${view.format}`, warning, this.#finer(view, warning));
    else element("notice").hidden = true;
  }

  /**
   * @param {View | undefined} view
   * @param {unknown} error
   */
  fail(view, error) {
    const { change, retry, restart } = this.#remedies;
    const text = error instanceof Error ? error.message : String(error);
    const status = error instanceof Refusal ? error.status : undefined;
    const onCpu = view && view.backend !== "cpu" ? { "Use the CPU": () => change({ backend: "cpu" }) } : undefined;
    if (status === 0) {
      this.#show("failure", "The server doesn't answer", text, { "Try again": retry });
    } else if (status === 503 && onCpu) {
      const ofBoard = this.#hasBoard ? "The board is lost" : "No board to draw with";
      const title = view?.backend === "gpu" ? "No GPU to draw with" : ofBoard;
      this.#show("failure", title, text, { ...onCpu, "Try again": retry });
    } else {
      const actions = { ...(view && this.#finer(view, text)), ...onCpu, "Start again": restart };
      this.#show("failure", "This view can't be drawn", text, actions);
    }
  }

  /**
   * A button for the format that the server's message names, if it names one. A board has only its own.
   * @param {View} view
   * @param {string} text
   */
  #finer(view, text) {
    const format = /--format (\S+) would do/.exec(text)?.[1];
    const [where, backend] = view.backend === "board" ? [" on the CPU", "cpu"] : ["", view.backend];
    return format ? { [`Use ${format}${where}`]: () => this.#remedies.change({ format, backend }) } : {};
  }

  /**
   * @param {"warning" | "failure"} kind
   * @param {string} title
   * @param {string} text
   * @param {Record<string, () => void>} actions
   */
  #show(kind, title, text, actions) {
    write("notice-title", title);
    write("notice-text", text);
    const buttons = Object.entries(actions).map(([textContent, onclick], n) =>
      Object.assign(document.createElement("button"), { textContent, onclick, className: n === 0 ? "main" : "" }),
    );
    element("notice-actions").replaceChildren(...buttons);
    element("notice").classList.toggle("failure", kind === "failure");
    element("notice").hidden = false;
  }
}
