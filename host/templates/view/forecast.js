// The panel's account of what the design would do on the view.

import { element, grouped, make, write } from "./dom.js";
import { describe, Refusal } from "./server.js";

/** @import { ChosenJob } from "./painter.js" */
/** @import { Task } from "./task.js" */

export function clearForecast() {
  element("forecast").ariaBusy = "false";
  element("forecast-fault").hidden = true;
  element("forecast-figures").hidden = true;
}

/**
 * Gives the forecast, if the design can draw the view.
 * @param {ChosenJob} job
 * @param {Task} task
 */
export async function showForecast({ chosen, frame }, task) {
  // A design that can't draw this view spoils only the forecast.
  const forecast = await describe("forecast", chosen, frame, task).catch((error) => {
    if (!(error instanceof Refusal && error.status === 400)) throw error;
    write("forecast-fault", error.message);
  });
  element("forecast").ariaBusy = "false";
  element("forecast-fault").hidden = Boolean(forecast);
  element("forecast-figures").hidden = !forecast;
  if (!forecast) return undefined;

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
    UART: forecast.wait,
  });
  element("facts").replaceChildren(
    ...facts.flatMap(([label, text]) =>
      text ? [make("dt", { textContent: label }), make("dd", { textContent: text })] : [],
    ),
  );
  return forecast;
}
