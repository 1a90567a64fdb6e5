// Holds the view, and joins what changes it to what shows it.

import { addressOf, viewInAddress } from "./address.js";
import { watchServer } from "./connection.js";
import { Controls } from "./controls.js";
import { Differences } from "./differences.js";
import { element, find, grouped, write } from "./dom.js";
import { clearForecast, showForecast } from "./forecast.js";
import { layOut, offsetUnder } from "./frame.js";
import { watchGestures } from "./gestures.js";
import { Trail } from "./history.js";
import { offerKeeping, showCommand } from "./keeping.js";
import { watchKeys } from "./keys.js";
import { Notice } from "./notice.js";
import { Painter } from "./painter.js";
import { PLACES } from "./places.js";
import { askOpening, isUnanswered } from "./server.js";
import { Twin } from "./twin.js";
import { moved, spanFor } from "./view.js";
import { whole } from "./whole.js";

/** @import { Gesture, Memory } from "./history.js" */
/** @import { Job } from "./painter.js" */
/** @import { LooseView, Offset } from "./view.js" */

const MIDDLE = { x: 0, y: 0 };
/** An arrow key's move, in the picture's widths. */
const STRIDE = 0.08;
/** A view with no centre and no span shows the whole set, in a window of any shape. */
const HOME = { center: undefined, span: undefined };

const notice = new Notice({
  change,
  retry: () => change({}),
  restart: () => go(firstView(), "done"),
  zoomOut: () => move(MIDDLE, MIDDLE, 1 / 3, "done"),
});
const opening = await askOpening().catch(async (error) => {
  notice.tellOfServer(false);
  await watchServer(undefined, () => {});
  throw error;
});
const [trail, twin, differences] = [new Trail(), new Twin(), new Differences()];
const controls = new Controls(opening, change, (error) => {
  abandon();
  notice.report("This number can't be used", error);
});
const painter = new Painter({
  described({ view }, scene) {
    const { command, device, chosen } = scene;
    showCommand(command);
    write("device", `${device}, in ${chosen.format}, max_iter ${grouped(Number(chosen["max-iter"]))}`);
    controls.showDefaults({ "max-iter": chosen["max-iter"] });
    notice.describe(view, scene);
  },
  async sharp(job, task, { picture, took, isBlack }) {
    trail.catchUp();
    if (isBlack) notice.explainBlack(job.view);
    element("device").prepend(`${grouped(took, 3)} ms on `);
    const design = await showForecast(job, task.step("Modelling the design"));
    if (design) controls.showDefaults({ units: String(design.units), unroll: String(design.unroll) });
    await differences.show(job, task.step("Comparing formats"), picture);
  },
  cancelled() {
    clearStale();
    notice.cancelled();
  },
  failed({ view }, error) {
    abandon();
    awaitsServer = isUnanswered(error);
    if (awaitsServer) notice.tellOfServer(false);
    else notice.fail(view, error, Boolean(opening.board));
  },
});

/** The view as the user has given it. */
let wanted = firstView();
let job = fitted(wanted);
/** @type {Memory["departure"]} */
let departure;
/** Whether the view is to be drawn again when the server answers. */
let awaitsServer = false;

/** @returns {LooseView} */
function firstView() {
  const { view, least_height: down } = opening;
  return down ? { ...view, span: spanFor(layOut(view, opening), Number(view.span), down) } : view;
}

/**
 * @param {LooseView} view
 * @returns {Job}
 */
function fitted(view) {
  const frame = layOut(view, opening);
  const { center, span } = whole(frame, view.julia);
  return { view: { ...view, center: view.center ?? center, span: view.span ?? span }, frame };
}

/** Marks all that the panel says as being about another view. */
function expire() {
  differences.expire();
  for (const id of ["forecast", "differences", "command-line"]) element(id).ariaBusy = "true";
}

/** Takes away what is about another view, since nothing will come in its place. */
function clearStale() {
  /** @param {string} id */
  const isStale = (id) => element(id).ariaBusy === "true";
  if (isStale("forecast")) clearForecast();
  if (isStale("differences")) differences.clear();
  if (isStale("command-line")) {
    showCommand("");
    write("device", "");
  }
}

/** There is no view to draw, so there is none to describe or to save either. */
function abandon() {
  painter.stop();
  expire();
  clearStale();
  find("keeping", HTMLFieldSetElement).disabled = true;
}

/**
 * @param {LooseView} next
 * @param {Gesture} gesture
 * @param {Memory} [memory] That of a step of the history, if the page has come back to one.
 */
function go(next, gesture, memory) {
  const { center, span, "max-iter": maxIter, format, julia } = wanted;
  if (memory) departure = memory.departure;
  else if (next.julia && !julia) departure = { center, span, "max-iter": maxIter, format };
  [wanted, job, awaitsServer] = [next, fitted(next), false];
  const { view, frame } = job;
  painter.show(job);
  expire();
  find("keeping", HTMLFieldSetElement).disabled = false;
  const zoom = Number(whole(frame, view.julia).span) / Number(view.span);
  write("zoom", `${zoom < 1e7 ? grouped(zoom, 2) : zoom.toExponential(1).replace("+", "")}×`);
  trail.record(addressOf(view), { isFitted: !next.span, departure }, gesture);
  controls.show(view);
  twin.follow(job);
}

/**
 * A board computes in its own format, up to its own max_iter.
 * @param {Partial<LooseView>} changes
 * @param {Gesture} [gesture]
 */
function change(changes, gesture = "done") {
  const [next, { board }] = [{ ...wanted, ...changes }, opening];
  if (board && next.backend === "board") {
    const maxIter = Math.min(painter.maxIterFor(fitted(next).view), board.max_iter);
    Object.assign(next, { format: board.format, "max-iter": String(maxIter) });
  }
  go(next, gesture);
}

/** @type {(from: Offset, to: Offset, magnification: number, gesture: Gesture) => void} */
const move = (from, to, magnification, gesture) => go(moved(job.view, from, to, magnification), gesture);
/** @type {(magnification: number) => () => void} */
const zoom = (magnification) => () => move(MIDDLE, MIDDLE, magnification, "running");
/** @type {(x: number, y: number) => () => void} */
const pan = (x, y) => () => move({ x: x * STRIDE, y: y * STRIDE }, MIDDLE, 1, "running");
/** @type {(factor: number) => () => void} */
const deepen = (factor) => () => {
  const most = Number(find("max-iter", HTMLInputElement).max);
  change({ "max-iter": String(Math.min(Math.ceil(painter.maxIterFor(job.view) * factor) || 1, most)) }, "running");
};
const home = () => change(HOME);
const swapSets = () =>
  change(wanted.julia ? { ...HOME, ...departure, julia: undefined } : { ...HOME, julia: twin.point });
const redraw = () => go(wanted, "resized");

function nextPalette() {
  const { palettes } = opening;
  change({ palette: palettes[(palettes.indexOf(wanted.palette) + 1) % palettes.length] });
}

function togglePanel() {
  element("panel").hidden = !element("panel").hidden;
  element("toggle-panel").ariaExpanded = String(!element("panel").hidden);
  redraw();
}

function followAddress() {
  const memory = trail.arrive();
  try {
    const view = viewInAddress(firstView(), opening.keys);
    go(memory?.isFitted ? { ...view, span: undefined } : view, "arriving", memory);
  } catch (error) {
    abandon();
    controls.show(job.view);
    notice.fail(undefined, error, Boolean(opening.board));
  }
}

watchGestures({
  locate: (event) => offsetUnder(job.frame, event),
  move,
  release: () => trail.release(),
  hover: (at) => twin.hover(job, at),
  leave: () => twin.leave(job),
  tap: (at) => twin.pin(job, at),
});
watchKeys({
  arrowleft: pan(-1, 0),
  arrowright: pan(1, 0),
  arrowup: pan(0, -1),
  arrowdown: pan(0, 1),
  "+": zoom(1.5),
  "=": zoom(1.5),
  "-": zoom(1 / 1.5),
  "[": deepen(0.5),
  "]": deepen(2),
  0: home,
  j: swapSets,
  p: nextPalette,
  escape: () => twin.unpin(),
});
const buttons = { "zoom-in": zoom(2), "zoom-out": zoom(0.5), home, twin: swapSets, "toggle-panel": togglePanel };
for (const [id, action] of Object.entries(buttons)) element(id).addEventListener("click", action);
const places = find("places", HTMLSelectElement);
places.append(...Object.keys(PLACES).map((name) => new Option(name)));
places.addEventListener("change", () => {
  const place = PLACES[places.value];
  places.value = "";
  places.blur();
  if (!place) return;
  const { center, span, julia } = place;
  change({ center, span: spanFor(job.frame, span, span), "max-iter": "auto", julia });
});
offerKeeping(
  () => job,
  (title, error) => notice.report(title, error),
);
addEventListener("popstate", followAddress);
addEventListener("resize", redraw);
followAddress();
watchServer(opening.run, (doesAnswer) => {
  notice.tellOfServer(doesAnswer);
  if (doesAnswer && awaitsServer) redraw();
  if (doesAnswer) twin.retry();
});
