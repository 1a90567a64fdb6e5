// Finding the page's elements, and writing numbers for people.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

/** @param {string} id */
export const element = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * Sets an element's text, which is never read as markup.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  element(id).textContent = text;
}

/** @param {HTMLCanvasElement} canvas */
export function pen(canvas, alpha = true) {
  const context = canvas.getContext("2d", { alpha });
  if (!context) throw new Error("the browser can't draw on a canvas");
  return context;
}

/**
 * @param {number} number
 * @param {number} [figures]
 */
export function grouped(number, figures) {
  return number.toLocaleString("en", { maximumSignificantDigits: figures });
}
