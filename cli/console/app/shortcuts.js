// Single keys that work anywhere outside a field or a dialog.

import { preference } from "./preferences.js";

/** @type {[string[], Phrase][]} */
export const SHORTCUTS = [
  [["1–6"], "Go to a page"],
  [["/"], "Go to the page's first field"],
  [["j", "k"], "Next or previous row"],
  [["Enter"], "Open the row"],
  [["x"], "Select the row, in Review"],
  [["Esc"], "Close a dialog, or leave a field"],
  [["?"], "Settings and shortcuts"],
];

/** @param {ParentNode | null | undefined} root @param {string} selector @returns {HTMLElement | null | undefined} */
const find = (root, selector) => root?.querySelector(selector);
const focusedRow = () => document.activeElement?.closest("main .row");

/** @param {number} step */
function moveRow(step) {
  const rows = [...document.querySelectorAll("main .row")];
  find(rows[rows.findIndex((row) => row === focusedRow()) + step], ".opens")?.focus();
}

/** @param {HTMLElement[]} pages @param {() => void} showHelp */
export function listenForShortcuts(pages, showHelp) {
  /** @type {Record<string, () => void>} */
  const actions = {
    ...Object.fromEntries(pages.map((link, at) => [at + 1, () => link.click()])),
    "/": () => find(document, "main form input:not([type=checkbox], [type=radio])")?.focus(),
    j: () => moveRow(1),
    k: () => moveRow(-1),
    x: () => find(focusedRow(), "[type=checkbox]")?.click(),
    "?": showHelp,
  };
  addEventListener("keydown", (event) => {
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (isChord || event.isComposing || find(document, "dialog[open]")) return;
    if (document.activeElement?.matches("input:not([type=checkbox], [type=radio]), select")) {
      if (event.key !== "Escape") return;
      event.preventDefault();
      find(document, "main")?.focus({ preventScroll: true });
    } else if (preference("shortcuts") === "on" && event.key in actions) {
      event.preventDefault();
      actions[event.key]();
    }
  });
}
