// Controls, and forms that act or filter.

import { noteFilters } from "../app/address.js";
import { notice } from "./blocks.js";
import { fill, h } from "./dom.js";

/** @param {Child} label @param {() => unknown} act @param {string} [kind] */
export const button = (label, act, kind = "") =>
  h("button", { type: "button", class: `button ${kind}`, onclick: act }, label);

/** @param {string} label @param {Child} control @param {string} [kind] */
export const field = (label, control, kind = "") =>
  h("label", { class: `field ${kind}` }, h("span", {}, label), control);

/** @param {string} name @param {import("./dom.js").Attributes} [attributes] */
export const input = (name, attributes) =>
  h("input", { name, autocomplete: "off", spellcheck: "false", ...attributes });

/** @param {string} name @param {string} label @param {import("./dom.js").Attributes} [attributes] */
export const checkbox = (name, label, attributes) =>
  h("label", { class: "tick" }, h("input", { name, type: "checkbox", ...attributes }), label);

/** @param {string} name @param {Record<string, string>} options @param {string} [chosen] */
export const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    Object.entries(options).map(([value, label]) =>
      Object.assign(h("option", { selected: value === chosen }, label), { value }),
    ),
  );

/**
 * A few options side by side.
 * @param {string} label @param {Record<string, string>} options @param {string} chosen @param {(value: string) => void} choose
 */
export function choice(label, options, chosen, choose) {
  const radios = Object.entries(options).map(([value, text]) =>
    h(
      "label",
      {},
      h("input", {
        type: "radio",
        name: label,
        checked: value === chosen,
        onchange: () => choose(value),
      }),
      text,
    ),
  );
  return h("div", { class: "choice", role: "radiogroup", "aria-label": label }, radios);
}

/** @typedef {Record<string, string>} Values */

/** @param {HTMLFormElement} form @returns {Values} */
export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/**
 * A form that acts once at a time, never while a part of it is `awaited`, and says why if it fails.
 * @param {{body: Child, label: string, act: (values: Values) => Promise<unknown>, kind?: string, beside?: Child, problem?: string}} options
 */
export function actionForm({ body, label, act, kind = "primary", beside, problem }) {
  const outcome = h("div", { role: "alert" }, problem && notice("bad", problem));
  const submit = h("button", { class: `button ${kind}` }, label);
  const form = h(
    "form",
    { class: "stack" },
    body,
    outcome,
    h("div", { class: "buttons" }, beside, submit),
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy || form.querySelector(".awaited")) return;
    form.ariaBusy = "true";
    fill(outcome);
    await act(valuesOf(form)).catch((error) => fill(outcome, notice("bad", error.message)));
    form.ariaBusy = null;
  });
  return form;
}

/**
 * A form whose values live in the address. Menus and ticks apply at once, and text on Enter.
 * @param {Values} params @param {() => void} apply @param {...Child} controls
 */
export function filterForm(params, apply, ...controls) {
  const form = h("form", { class: "filters", role: "search" }, controls);
  for (const control of form.elements) {
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
    const given = params[control.name];
    if (control instanceof HTMLInputElement && control.type === "checkbox")
      control.checked = !!given;
    else if (given) control.value = given;
    if (control.matches("select, [type=checkbox]"))
      control.addEventListener("change", () => form.requestSubmit());
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    noteFilters(valuesOf(form));
    apply();
  });
  return form;
}

/** Without what was left blank. @param {Values} values @returns {Partial<Values>} */
export const filledIn = (values) =>
  Object.fromEntries(
    Object.entries(values)
      .map(([name, value]) => [name, value.trim()])
      .filter(([, value]) => value),
  );
