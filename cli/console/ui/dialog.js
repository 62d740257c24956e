// Modal dialogs. The browser traps the focus, closes them on Escape and gives the focus back.

import { t } from "../text/language.js";
import { h } from "./dom.js";
import { actionForm, button } from "./forms.js";
import { icon } from "./icons.js";
import { announceChange } from "./region.js";
import { toast } from "./toast.js";

/** @param {string} title @param {Child} body @param {string} [kind] */
export function openDialog(title, body, kind) {
  const close = h(
    "button",
    {
      type: "button",
      class: "button quiet square",
      "aria-label": t("Close"),
      onclick: () => dialog.close(),
    },
    icon("close"),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    {
      class: kind,
      "aria-label": title,
      closedby: kind === "drawer" && "any",
      onclose: () => dialog.remove(),
    },
    h("header", {}, h("h2", {}, title), close),
    h("div", { class: "padded" }, body),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  [...document.querySelectorAll("dialog")].reverse().forEach((dialog) => dialog.close());
}

/**
 * Asks before a change. The focus starts in the first field, or else on Cancel.
 * @param {{title: string, body: Child, label: string, kind?: string, act: (values: import("./forms.js").Values) => Promise<string>}} options
 *   `act` answers with what it did.
 */
export function ask({ title, body, label, kind, act }) {
  const cancel = button(t("Cancel"), () => dialog.close());
  const form = actionForm({
    body,
    label,
    kind,
    beside: cancel,
    async act(values) {
      try {
        const done = await act(values);
        dialog.close();
        toast(done);
      } finally {
        // A failure may have done part of the work, or have come of someone else's change.
        announceChange();
      }
    },
  });
  const dialog = openDialog(title, form);
  const first = form.querySelector("input, textarea, select");
  (first instanceof HTMLElement ? first : cancel).focus();
}
