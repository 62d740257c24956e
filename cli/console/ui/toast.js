// Brief word that something was done.

import { h } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 5000;

// A popover, so that it shows above a dialog.
export const toasts = h("div", { class: "toasts", role: "status", popover: "manual" });

/** @param {string} message */
export function toast(message) {
  const note = h("div", { class: "toast" }, icon("check"), message);
  toasts.hidePopover();
  toasts.showPopover();
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), SHOWN_MS);
}
