// The keyboard.

/**
 * Runs each key's action, unless the key is meant for a field or for the browser.
 * @param {Record<string, () => void>} actions By the key's name in lower case.
 */
export function watchKeys(actions) {
  const byKey = new Map(Object.entries(actions));
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    /** @param {string} selector */
    const isIn = (selector) => event.target instanceof Element && event.target.matches(selector);
    const isForField = isIn("select, [type=number]") || (isIn("[type=range], [type=radio]") && key.startsWith("arrow"));
    // Some keyboards type brackets with AltGr, which can come as Ctrl and Alt.
    const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    const action = byKey.get(key);
    if (!action || isForField || isShortcut) return;
    event.preventDefault();
    action();
  });
}
