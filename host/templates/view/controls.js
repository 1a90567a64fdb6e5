// The panel's fields. Each shows a value of the view, and changes it.

import { element, find } from "./dom.js";

/** @import { Gesture } from "./history.js" */
/** @import { Opening } from "./server.js" */
/** @import { View } from "./view.js" */

const SIZES = ["320x240", "640x480", "1280x720", "1920x1080", "3840x2160"];
const MENUS = /** @type {const} */ (["format", "palette", "resolution", "skip"]);
const NUMBERS = /** @type {const} */ (["max-iter", "units", "unroll"]);

export class Controls {
  #opening;
  #depth = find("depth", HTMLInputElement);
  #auto = find("auto-max-iter", HTMLInputElement);
  #backends = element("backend").querySelectorAll("input");
  /** @type {Partial<View>} */
  #view = {};
  /**
   * What the server has chosen for the values that the view leaves open.
   * @type {Partial<View>}
   */
  #defaults;
  /**
   * The field that is being typed in, which nothing may overwrite.
   * @type {HTMLInputElement | undefined}
   */
  #edited;

  /**
   * @param {Opening} opening
   * @param {(changes: Partial<View>, gesture?: Gesture) => void} change
   * @param {(reason: string) => void} refuse Hears of a bad number that is left in its field.
   */
  constructor(opening, change, refuse) {
    this.#opening = opening;
    this.#defaults = { ...opening.design, "max-iter": "256" };
    const choices = {
      format: opening.formats,
      palette: opening.palettes,
      resolution: ["", ...SIZES],
      skip: opening.skips,
    };
    for (const key of MENUS) {
      const menu = find(key, HTMLSelectElement);
      menu.append(...choices[key].map((text) => new Option(text || "window", text)));
      menu.addEventListener("change", () => change({ [key]: menu.value || undefined }));
    }
    for (const key of NUMBERS) {
      const field = find(key, HTMLInputElement);
      const finish = () => {
        this.#edited = undefined;
        if (field.checkValidity()) change({ [key]: String(field.valueAsNumber) });
        else
          refuse(`${field.labels?.[0]?.textContent.trim()} must be a whole number from ${field.min} to ${field.max}.`);
      };
      field.addEventListener("input", () => {
        this.#edited = field;
      });
      field.addEventListener("change", finish);
      field.addEventListener("blur", () => this.#edited === field && finish());
    }
    this.#auto.addEventListener("change", () => {
      change({ "max-iter": this.#auto.checked ? "auto" : this.#defaults["max-iter"] });
    });
    this.#depth.addEventListener("input", () => {
      change({ "max-iter": String(Math.round(2 ** this.#depth.valueAsNumber)) }, "running");
    });
    for (const button of this.#backends) button.addEventListener("change", () => change({ backend: button.value }));
  }

  /** @param {Partial<View>} chosen */
  showDefaults(chosen) {
    Object.assign(this.#defaults, chosen);
    this.#showNumbers();
  }

  /** @param {View} view */
  show(view) {
    this.#view = view;
    for (const key of MENUS) {
      const [menu, text] = [find(key, HTMLSelectElement), view[key] ?? this.#defaults[key] ?? ""];
      // The command line or the address may give a size or a wide format that the menu lacks.
      const isOpen = key === "resolution" || (key === "format" && /^q4\.\d+$/.test(text));
      if (isOpen && ![...menu.options].some(({ value }) => value === text)) menu.add(new Option(text));
      menu.value = text;
    }
    this.#showNumbers();
    this.#auto.checked = view["max-iter"] === "auto";
    for (const button of this.#backends) button.checked = button.value === view.backend;
    const isOnBoard = view.backend === "board" && Boolean(this.#opening.board);
    for (const control of [find("format", HTMLSelectElement), this.#auto]) control.disabled = isOnBoard;
  }

  #showNumbers() {
    for (const key of NUMBERS) {
      const [field, given = "auto"] = [find(key, HTMLInputElement), this.#view[key]];
      const text = given === "auto" ? (this.#defaults[key] ?? "") : given;
      if (field !== this.#edited) field.value = text;
      if (key === "max-iter") this.#depth.value = String(Math.log2(Number(text) || 1));
    }
  }
}
