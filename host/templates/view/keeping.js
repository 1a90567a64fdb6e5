// Taking a view away, as a PNG or as the command that draws it.

import { element, find, make } from "./dom.js";
import { askPng, describe } from "./server.js";
import { Task } from "./task.js";

/** @import { Job } from "./painter.js" */

/** The milliseconds for which a button tells what it did, and a saved file stays in memory. */
const [TOLD, KEPT] = [1500, 60_000];

/**
 * Each word is an element, so that no line ends at a flag's hyphen.
 * @param {string} command
 */
export function showCommand(command) {
  const pieces = command.split(/( )/).map((textContent) => (textContent === " " ? " " : make("span", { textContent })));
  element("command").replaceChildren(...pieces);
  element("command-line").ariaBusy = "false";
}

/** @type {(job: Job, task: Task) => Promise<string>} */
async function save({ view, chosen = view, frame }, task) {
  const href = URL.createObjectURL(await askPng(chosen, frame, task.step("Saving the PNG")));
  make("a", { href, download: "mandelpipe.png" }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT);
  return "Saved";
}

/** @type {(job: Job, task: Task) => Promise<string>} */
async function copy({ view, chosen = view, frame }, task) {
  // The command on the page may still be that of the view before.
  const { command } = await describe("scene", chosen, frame, task.step("Making the command"));
  try {
    await navigator.clipboard.writeText(command);
    return "Copied";
  } catch {
    showCommand(command);
    getSelection()?.selectAllChildren(element("command"));
    element("command").scrollIntoView();
    return "Copy it below";
  }
}

/**
 * Each button's work goes on while the view changes.
 * @param {() => Job} current
 * @param {(title: string, error: unknown) => void} failed
 */
export function offerKeeping(current, failed) {
  /** @type {(id: string, work: typeof save, failure: string) => void} */
  const onClick = (id, work, failure) => {
    const button = find(id, HTMLButtonElement);
    const label = button.textContent;
    button.addEventListener("click", async () => {
      const task = new Task();
      button.disabled = true;
      try {
        button.textContent = await work(current(), task);
        setTimeout(() => button.replaceChildren(label), TOLD);
      } catch (error) {
        if (!task.signal.aborted) failed(failure, error);
      }
      task.end();
      button.disabled = false;
    });
  };
  onClick("save", save, "The PNG was not saved");
  onClick("copy", copy, "The command was not copied");
}
