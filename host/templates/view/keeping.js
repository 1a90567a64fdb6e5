// Taking a view away, as a PNG or as the command that draws it.

import { element, find } from "./dom.js";
import { ask, describe } from "./server.js";
import { sized } from "./view.js";

/** @import { Job } from "./painter.js" */

/** The milliseconds for which a button tells what it did, and a saved file stays in memory. */
const [TOLD, KEPT] = [1500, 60_000];

/**
 * Each word is an element, so that no line ends at a flag's hyphen.
 * @param {string} command
 */
export function showCommand(command) {
  const word = (/** @type {string} */ textContent) => Object.assign(document.createElement("span"), { textContent });
  const pieces = command.split(/( )/).map((piece) => (piece === " " ? piece : word(piece)));
  element("command").replaceChildren(...pieces);
}

/**
 * @param {() => Job} current
 * @param {(job: Job, error: unknown) => void} failed
 */
export function offerKeeping(current, failed) {
  /** @type {(id: string, work: (job: Job) => Promise<string>) => void} */
  const onClick = (id, work) => {
    const button = find(id, HTMLButtonElement);
    const label = button.textContent;
    button.addEventListener("click", async () => {
      const job = current();
      button.disabled = true;
      try {
        button.textContent = await work(job);
        setTimeout(() => button.replaceChildren(label), TOLD);
      } catch (error) {
        failed(job, error);
      }
      button.disabled = false;
    });
  };

  onClick("save", async ({ view, frame }) => {
    const href = URL.createObjectURL(await (await ask("picture.png", sized(view, frame))).blob());
    Object.assign(document.createElement("a"), { href, download: "mandelpipe.png" }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT);
    return "Saved";
  });

  onClick("copy", async ({ view, frame }) => {
    // The command on the page may still be that of the view before.
    const { command } = await describe("scene", view, frame);
    showCommand(command);
    try {
      await navigator.clipboard.writeText(command);
      return "Copied";
    } catch {
      getSelection()?.selectAllChildren(element("command"));
      return "Copy it below";
    }
  });
}
