// The mouse, the wheel and fingers, as moves of the picture.

import { element } from "./dom.js";

/** @import { Gesture } from "./history.js" */
/** @import { Offset } from "./view.js" */

/**
 * @typedef {object} Hands
 * @property {(event: MouseEvent) => Offset} locate
 * @property {(from: Offset, to: Offset, magnification: number, gesture: Gesture) => void} move
 * @property {() => void} release
 * @property {(at: Offset) => void} hover
 * @property {() => void} leave
 * @property {(at: Offset) => void} tap
 */

/** A press that strays fewer CSS pixels than this is a tap. */
const SLACK = 5;
/** A second tap within so many milliseconds and CSS pixels of the first zooms. */
const [DOUBLE_TIME, DOUBLE_REACH] = [350, 30];
/** The wheel's pixels for each doubling. A touchpad's pinch comes as a slow wheel with Ctrl. */
const [WHEEL_DOUBLING, PINCH_DOUBLING] = [300, 70];
const PIXELS_PER_LINE = 33;

/** @type {(a: MouseEvent, b: MouseEvent) => number} */
const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** After a gesture on the picture, the keys are meant for it and no longer for a field. */
function takeFocus() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** @param {Hands} hands */
export function watchGestures(hands) {
  const picture = element("picture");
  /** @type {Map<number, PointerEvent>} */
  const held = new Map();
  let isDragging = false;
  /** @type {PointerEvent | undefined} */
  let lastTap;

  /** The middle of the first two fingers, and how far apart they are. */
  const grip = () => {
    const [first, second = first] = [...held.values()].map(hands.locate);
    if (!first || !second) throw new Error("nothing is held");
    const spread = Math.hypot(first.x - second.x, first.y - second.y);
    return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread };
  };

  /** @param {PointerEvent} event */
  const tap = (event) => {
    const at = hands.locate(event);
    const isDouble =
      lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TIME && apart(event, lastTap) < DOUBLE_REACH;
    lastTap = isDouble ? undefined : event;
    if (isDouble) hands.move(at, at, event.shiftKey ? 1 / 3 : 3, "done");
    else hands.tap(at);
  };

  /** @param {PointerEvent} event */
  const lift = (event) => {
    if (!held.delete(event.pointerId) || held.size > 0) return;
    picture.classList.remove("held");
    if (isDragging) hands.release();
    else if (event.type === "pointerup") tap(event);
  };

  picture.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    takeFocus();
    picture.setPointerCapture(event.pointerId);
    isDragging = held.size > 0;
    held.set(event.pointerId, event);
  });
  picture.addEventListener("pointermove", (event) => {
    const last = held.get(event.pointerId);
    if (!last) return hands.hover(hands.locate(event));
    isDragging ||= apart(event, last) >= SLACK;
    if (!isDragging) return;
    picture.classList.add("held");
    const from = grip();
    held.set(event.pointerId, event);
    const to = grip();
    hands.move(from, to, from.spread && to.spread ? to.spread / from.spread : 1, "held");
  });
  picture.addEventListener("pointerleave", hands.leave);
  picture.addEventListener("pointerup", lift);
  picture.addEventListener("pointercancel", lift);
  picture.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      takeFocus();
      const turn = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
      const doublings = Math.max(-1, Math.min(1, -turn / (event.ctrlKey ? PINCH_DOUBLING : WHEEL_DOUBLING)));
      const at = hands.locate(event);
      if (doublings !== 0) hands.move(at, at, 2 ** doublings, "running");
    },
    { passive: false },
  );
}
