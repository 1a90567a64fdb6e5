// Plots any column of a sweep's table against another. A plot has its styles inline, so that it can be saved as it is.

/** @typedef {number | string | boolean | null} Cell */
/** @typedef {Record<string, Cell>} Row */
/** @typedef {{x: string, y: string, colour: string, logX: boolean, logY: boolean}} Choice */
/** @typedef {{place: (cell: Cell) => number, ticks: [number, string][]}} Scale A place is from 0 to 1. */

const COLOURS = [
  ["#1f7a8c", "#c2621a", "#6b4fbb", "#b02a63", "#4d7c0f", "#1b2430"],
  ["#2f6fd6", "#b8920a", "#d64545", "#18a383", "#8a5a3c", "#8a94a3"],
].flat();
const HEIGHT = 320;
const LEAST_WIDTH = 260;
/** About the width of a character, in pixels. */
const LETTER = 7;
/** The share of an axis that is left free at each end. */
const MARGIN = 0.04;

/** @type {{columns: string[], varied: string[], rows: Cell[][]}} */
const table = JSON.parse(find(document, "#designs", HTMLScriptElement).text);
/** @type {Row[]} */
const rows = table.rows.map((cells) => Object.fromEntries(table.columns.map((name, n) => [name, cells[n] ?? null])));
/** Each column's distinct values. One that has none is left out. */
const values = new Map(table.columns.map((name) => [name, distinct(name)]));
const columns = table.columns.filter((name) => valuesOf(name).length > 0);
const colourColumns = columns.filter((name) => valuesOf(name).length > 1 && valuesOf(name).length <= COLOURS.length);

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} name */
function distinct(name) {
  const all = [...new Set(rows.map((row) => row[name] ?? null))].filter((cell) => cell !== null);
  return typeof all[0] === "number" ? all.sort((a, b) => Number(a) - Number(b)) : all;
}

/** @param {string} name */
function valuesOf(name) {
  return values.get(name) ?? [];
}

/**
 * The least and the largest value of a column of numbers.
 * @param {string} name
 * @returns {[number, number] | null}
 */
function rangeOf(name) {
  const [least, most] = [valuesOf(name)[0], valuesOf(name).at(-1)];
  return typeof least === "number" && typeof most === "number" ? [least, most] : null;
}

const numbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
const figures = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/** @param {Cell | undefined} cell */
function label(cell) {
  if (typeof cell !== "number") return String(cell ?? "none");
  return (Number.isInteger(cell) ? numbers : figures).format(cell);
}

/**
 * Round numbers that cover a range.
 * @param {[number, number]} range
 * @param {boolean} isLog
 * @param {boolean} isWhole
 */
function roundNumbers([least, most], isLog, isWhole) {
  if (isLog && most / least >= 10) {
    const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const powers = Array.from({ length: last - first + 1 }, (_, n) => 10 ** (first + n));
    return powers.flatMap((power) => (most / least > 3000 ? [1] : [1, 2, 5]).map((digit) => digit * power));
  }
  const power = 10 ** Math.floor(Math.log10((most - least) / 7));
  const round = [1, 2, 5, 10].map((digit) => digit * power).find((step) => (most - least) / step <= 7) ?? power;
  const step = isWhole ? Math.max(1, round) : round;
  return Array.from({ length: 10 }, (_, n) => (Math.floor(least / step) + n) * step);
}

/**
 * @param {string} name
 * @param {boolean} isLog
 * @returns {Scale}
 */
function scale(name, isLog) {
  const [all, range] = [valuesOf(name), rangeOf(name)];
  if (!range || all.length === 1) {
    const place = (/** @type {Cell} */ cell) => ((cell === null ? 0 : all.indexOf(cell)) + 0.5) / all.length;
    return { place, ticks: all.map((cell) => [place(cell), label(cell)]) };
  }
  const warp = isLog ? Math.log : Number;
  const [low, high] = [warp(range[0]), warp(range[1])];
  const place = (/** @type {Cell} */ cell) => MARGIN + ((1 - 2 * MARGIN) * (warp(Number(cell)) - low)) / (high - low);
  const isListed = table.varied.includes(name) && all.length <= 16;
  const marks = isListed ? all.map(Number) : roundNumbers(range, isLog, all.every(Number.isInteger));
  const inside = marks.filter((mark) => place(mark) >= 0 && place(mark) <= 1);
  return { place, ticks: inside.map((mark) => [place(mark), numbers.format(mark)]) };
}

/**
 * Leaves out the ticks whose labels would overlap the one before.
 * @param {[number, string][]} ticks
 * @param {number} length The axis's, in pixels.
 * @param {(text: string) => number} size
 */
function thinned(ticks, length, size) {
  let end = -Infinity;
  return ticks.filter(([place, text]) => {
    const hasRoom = place * length - size(text) / 2 >= end;
    if (hasRoom) end = place * length + size(text) / 2;
    return hasRoom;
  });
}

/**
 * @param {Element | null} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} text
 */
function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(typeof value === "number" ? Math.round(10 * value) / 10 : value));
  }
  element.textContent = text;
  parent?.append(element);
  return element;
}

/**
 * Draws the key to the colours, and returns its height.
 * @param {Element} svg
 * @param {string} name
 * @param {number} width
 */
function drawKey(svg, name, width) {
  add(svg, "text", { x: 4, y: 14, "font-weight": 600 }, name);
  let [x, y] = [LETTER * name.length + 20, 14];
  valuesOf(name).forEach((cell, n) => {
    const length = 26 + LETTER * label(cell).length;
    if (x + length > width) [x, y] = [4, y + 18];
    add(svg, "circle", { cx: x + 4, cy: y - 4, r: 4, fill: COLOURS[n] ?? "" });
    add(svg, "text", { x: x + 12, y }, label(cell));
    x += length;
  });
  return y + 6;
}

/**
 * @param {Choice} choice
 * @param {number} width
 */
function draw({ x, y, colour, logX, logY }, width) {
  const svg = add(null, "svg", { width, role: "img", "font-family": "sans-serif", "font-size": 12, fill: "#5b6675" });
  add(svg, "title", {}, `${y} against ${x}`);
  add(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
  const [across, up] = [scale(x, logX), scale(y, logY)];
  const top = (colour ? drawKey(svg, colour, width) : 0) + 10;
  const left = 30 + LETTER * Math.max(...up.ticks.map(([, text]) => text.length), 0);
  const [length, bottom] = [width - left - 12, top + HEIGHT];
  svg.setAttribute("height", String(bottom + 44));
  svg.setAttribute("viewBox", `0 0 ${width} ${bottom + 44}`);

  for (const [place, text] of thinned(across.ticks, length, (text) => LETTER * text.length + 10)) {
    const at = left + place * length;
    if (at + (LETTER * text.length) / 2 > width) continue;
    add(svg, "line", { x1: at, x2: at, y1: top, y2: bottom, stroke: "#dde2e8" });
    add(svg, "text", { class: "tick", x: at, y: bottom + 18, "text-anchor": "middle" }, text);
  }
  for (const [place, text] of thinned(up.ticks, HEIGHT, () => 18)) {
    const at = bottom - place * HEIGHT;
    add(svg, "line", { x1: left, x2: left + length, y1: at, y2: at, stroke: "#dde2e8" });
    add(svg, "text", { class: "tick", x: left - 6, y: at + 4, "text-anchor": "end" }, text);
  }
  add(svg, "rect", { x: left, y: top, width: length, height: HEIGHT, fill: "none", stroke: "#8a94a3" });
  const title = { "text-anchor": "middle", "font-weight": 600 };
  add(svg, "text", { ...title, x: left + length / 2, y: bottom + 38 }, x);
  add(svg, "text", { ...title, transform: `translate(14 ${top + HEIGHT / 2}) rotate(-90)` }, y);

  const points = rows
    .filter((row) => row[x] !== null && row[y] !== null)
    .map((row) => ({
      row,
      cx: left + across.place(row[x] ?? null) * length,
      cy: bottom - up.place(row[y] ?? null) * HEIGHT,
      stroke: COLOURS[Math.max(0, valuesOf(colour).indexOf(row[colour] ?? ""))] ?? "",
    }));
  if (table.varied.includes(x)) drawLines(svg, points, x);
  for (const { row, ...look } of points) {
    const fill = row.within_guideline === false ? "#fff" : look.stroke;
    const dot = add(svg, "circle", { ...look, class: "design", fill, r: points.length > 300 ? 2 : 3.5 });
    const facts = [...new Set([...table.varied, x, y])].map((name) => `${name} ${label(row[name])}`);
    add(dot, "title", {}, `${row.number}: ${facts.join(", ")}`);
  }
  return svg;
}

/**
 * Joins the points whose designs differ only in one setting.
 * @param {Element} svg
 * @param {{row: Row, cx: number, cy: number, stroke: string}[]} points
 * @param {string} setting
 */
function drawLines(svg, points, setting) {
  /** @type {Map<string, {d: string, stroke: string}>} */
  const lines = new Map();
  for (const { row, cx, cy, stroke } of [...points].sort((a, b) => a.cx - b.cx)) {
    const key = JSON.stringify([stroke, table.varied.filter((name) => name !== setting).map((name) => row[name])]);
    const before = lines.get(key);
    lines.set(key, { d: `${before ? `${before.d}L` : "M"}${cx.toFixed(1)} ${cy.toFixed(1)}`, stroke });
  }
  for (const line of lines.values()) add(svg, "path", { ...line, fill: "none", "stroke-opacity": 0.6 });
}

/**
 * @param {Element} svg
 * @param {string} name
 */
function save(svg, name) {
  const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name}.svg` }).click();
}

/**
 * Fills an axis's list of columns, and keeps its "log" box suited to the one that is chosen.
 * @param {Element} chart
 * @param {"x" | "y"} axis
 * @param {string} first
 */
function axisControls(chart, axis, first) {
  const list = find(chart, `[name=${axis}]`, HTMLSelectElement);
  const log = find(chart, `[name=log-${axis}]`, HTMLInputElement);
  list.append(...columns.map((name) => new Option(name, name, false, name === first)));
  const suit = () => {
    const [least, most] = rangeOf(list.value) ?? [0, 0];
    log.disabled = least <= 0;
    log.checked = least > 0 && most / least >= 20;
  };
  list.addEventListener("change", suit);
  suit();
  return { list, log };
}

/**
 * @param {string} firstX
 * @param {string} firstY
 */
function addPlot(firstX, firstY) {
  const blank = document.importNode(find(document, "#plot", HTMLTemplateElement).content, true);
  const chart = find(blank, ".chart", HTMLElement);
  const [x, y] = [axisControls(chart, "x", firstX), axisControls(chart, "y", firstY)];
  const colour = find(chart, "[name=colour]", HTMLSelectElement);
  const firstColour = table.varied.find((name) => name !== firstX && colourColumns.includes(name));
  colour.append(new Option("none", ""), ...colourColumns.map((it) => new Option(it, it, false, it === firstColour)));
  const drawing = find(chart, ".drawing", HTMLElement);
  find(document, "#add-plot", HTMLElement).before(chart);

  const redraw = () => {
    const choice = { x: x.list.value, y: y.list.value, colour: colour.value };
    const width = Math.max(drawing.clientWidth, LEAST_WIDTH);
    drawing.replaceChildren(draw({ ...choice, logX: x.log.checked, logY: y.log.checked }, width));
  };
  chart.addEventListener("change", redraw);
  window.addEventListener("resize", () => chart.isConnected && redraw());
  find(chart, "[name=remove]", HTMLElement).addEventListener("click", () => chart.remove());
  find(chart, "[name=save]", HTMLElement).addEventListener("click", () => {
    save(find(drawing, "svg", SVGElement), `${y.list.value}-against-${x.list.value}`);
  });
  redraw();
}

const [widest = "number"] = [...table.varied].sort((a, b) => valuesOf(b).length - valuesOf(a).length);
const time = valuesOf("clock_mhz").length > 1 ? "frame_seconds" : "cycles";
addPlot(widest, time);
if (columns.includes("luts")) addPlot("luts", time);
find(document, "#add-plot", HTMLElement).addEventListener("click", () => addPlot(widest, "utilization"));
