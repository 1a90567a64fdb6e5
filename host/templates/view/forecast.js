// The panel's account of what the design would do on the view.

import { element, grouped, write } from "./dom.js";
import { describe, Refusal } from "./server.js";

/** @import { Job } from "./painter.js" */

/**
 * @param {Job} job
 * @param {AbortSignal} signal
 */
export async function showForecast({ view, frame }, signal) {
  // A design that can't draw this view spoils only the forecast.
  const forecast = await describe("forecast", view, frame, signal).catch((error) => {
    if (!(error instanceof Refusal && error.status === 400)) throw error;
    write("forecast-fault", error.message);
  });
  element("forecast").ariaBusy = "false";
  element("forecast-fault").hidden = Boolean(forecast);
  element("forecast-figures").hidden = !forecast;
  if (!forecast) return;

  write("time", forecast.time);
  write("rate", `a frame: ${grouped(1 / forecast.seconds, 3)} fps`);
  write("bottleneck", forecast.bottleneck);
  write("verdict", forecast.verdict);
  write("warnings", forecast.warnings.join("\n"));
  element("warnings").hidden = forecast.warnings.length === 0;
  const facts = Object.entries({
    Frame: `${frame.width}x${frame.height}, ${grouped(forecast.cycles)} cycles at ${forecast.clock}`,
    Design: forecast.design,
    Target: forecast.target,
    Size: forecast.size,
    Wait: forecast.wait,
  });
  /** @type {(tag: string, textContent: string) => HTMLElement} */
  const cell = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  element("facts").replaceChildren(
    ...facts.flatMap(([label, text]) => (text ? [cell("dt", label), cell("dd", text)] : [])),
  );
}
