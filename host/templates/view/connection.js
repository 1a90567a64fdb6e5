// Watches the server: whether it answers, whether it is still the run that served this page, and how far its work is.

import { askStatus } from "./server.js";
import { showProgress } from "./task.js";

/** The milliseconds between two questions, and those that an answer may take. */
const [INTERVAL, PATIENCE] = [600, 3000];

/**
 * Another run may have other flags, or be another version, so the page is then loaded again.
 * @param {string | undefined} run
 * @param {(doesAnswer: boolean) => void} heard
 */
export async function watchServer(run, heard) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
    const status = await askStatus(AbortSignal.timeout(PATIENCE)).catch(() => undefined);
    if (status && status.run !== run) return location.reload();
    if (status) showProgress(status.progress);
    heard(Boolean(status));
  }
}
