// Parts of a page that load from the server, and load again when the store has changed.

import { Refusal } from "../app/api.js";
import { signOut } from "../app/session.js";
import { t } from "../text/language.js";
import { empty } from "./blocks.js";
import { fill, h } from "./dom.js";
import { button } from "./forms.js";

/** Runs `react` after each change, while `element` is on the page. @param {HTMLElement} element @param {() => void} react */
export function onChange(element, react) {
  element.dataset.live = "";
  element.addEventListener("storechange", react);
}

export function announceChange() {
  for (const live of document.querySelectorAll("[data-live]"))
    live.dispatchEvent(new Event("storechange"));
}

const skeleton = () =>
  h(
    "div",
    { class: "skeleton", role: "status", "aria-label": t("Loading") },
    h("i"),
    h("i"),
    h("i"),
  );

/** @param {Error} error @param {() => void} retry */
function failure(error, retry) {
  const isSignedOut = error instanceof Refusal && error.status === 401;
  const message = empty("warning", t("This could not be loaded"), error.message);
  message.append(isSignedOut ? button(t("Sign in"), signOut) : button(t("Try again"), retry));
  return h("div", { class: "card failure", role: "alert" }, message);
}

/** Keeps the keyboard's place, if the new content has one of the same `data-place`. @param {HTMLElement} element @param {Child} content */
function replace(element, content) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && element.contains(focused);
  fill(element, content);
  if (!hadFocus) return;
  const same = element.querySelector(`[data-place="${focused.dataset.place}"]`);
  (same instanceof HTMLElement ? same : element).focus({ preventScroll: true });
}

/** The old content stays until the new is there, and only the latest load is shown. @param {() => Promise<Child>} load */
export function region(load) {
  const element = h("div", { class: "region stack", tabindex: -1 }, skeleton());
  let latest = 0;
  async function reload() {
    const turn = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => failure(error, reload));
    if (turn !== latest) return;
    replace(element, content);
    element.ariaBusy = null;
  }
  onChange(element, reload);
  reload();
  return Object.assign(element, { reload });
}

/**
 * A region that shows one page of a list, newest first. `restart` goes back to its first page.
 * @param {(before: string | undefined) => Promise<{content: Child, next?: string | null, isEmpty: boolean}>} load
 */
export function pagedRegion(load) {
  /** @type {string[]} */
  let trail = [];
  /** @param {Phrase} label @param {string[] | false} to */
  function turn(label, to) {
    const control = button(t(label), async () => {
      trail = to || trail;
      await pages.reload();
      pages.focus({ preventScroll: true });
      (pages.closest("dialog") ?? window).scrollTo(0, 0);
    });
    return Object.assign(control, { disabled: !to });
  }
  /** @returns {Promise<Child>} */
  async function page() {
    const here = trail;
    const { content, next, isEmpty } = await load(here.at(-1));
    if (isEmpty && here.length && here === trail) {
      trail = here.slice(0, -1);
      return page();
    }
    const pager = h(
      "nav",
      { class: "pager", "aria-label": t("More of this list") },
      turn("Newer", here.length > 0 && here.slice(0, -1)),
      h("span", { class: "muted" }, t("Page {n}", { n: here.length + 1 })),
      turn("Older", !!next && [...here, next]),
    );
    return [content, (!!next || here.length > 0) && pager];
  }
  const pages = region(page);
  const restart = () => {
    trail = [];
    pages.reload();
  };
  return Object.assign(pages, { restart });
}
