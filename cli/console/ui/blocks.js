// The pieces that pages are made of.

import { number } from "../text/format.js";
import { toneOf, word } from "../text/words.js";
import { h, quoted } from "./dom.js";
import { icon } from "./icons.js";

/** @param {Child} title @param {Child} lead @param {Child} [aside] */
export const heading = (title, lead, aside) =>
  h(
    "header",
    { class: "heading" },
    h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, lead)),
    aside,
  );

/** @param {string} title @param {Child} body @param {Child} [aside] */
export const card = (title, body, aside) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("header", {}, h("h2", {}, title), aside),
    body,
  );

/** @param {...Child} children */
export const padded = (...children) => h("div", { class: "padded stack" }, children);

/** One of the engine's words, in its colour. @param {string} name */
export const badge = (name) => h("span", { class: `badge ${toneOf(name) ?? ""}` }, word(name));

/** A name that a program chose. @param {string} name */
export const tag = (name) => h("span", { class: "tag" }, quoted(name, 60));

/** @param {import("./icons.js").Icon} picture @param {string} title @param {Child} [help] */
export const empty = (picture, title, help) =>
  h(
    "div",
    { class: "empty" },
    icon(picture),
    h("strong", {}, title),
    h("p", { class: "muted" }, help),
  );

/** @param {import("../text/words.js").Tone} tone @param {Child} body @param {Child} [aside] */
export const notice = (tone, body, aside) =>
  h(
    "div",
    { class: `notice ${tone}` },
    icon(tone === "good" ? "check" : "warning"),
    h("div", { class: "grows" }, body),
    aside,
  );

/** Names and values, without those that have no value. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => (Array.isArray(value) ? value.length : value));
  return h(
    "dl",
    { class: "facts" },
    known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {[string, number][]} pairs */
export const figures = (pairs) =>
  h(
    "dl",
    { class: "figures" },
    pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, number(value)))),
  );

/** On a narrow screen each row becomes a block, whose cells carry their headings. @param {string} name @param {string[]} headings @param {Child[][]} rows */
export function table(name, headings, rows) {
  const cells = (/** @type {Child[]} */ row) =>
    row.map((cell, at) => h("td", { "data-label": headings[at] }, cell));
  return h(
    "table",
    { class: name },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((it) => h("th", { scope: "col" }, it)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((row) => h("tr", { class: "row" }, cells(row))),
    ),
  );
}

/** The reviewer, user, project and session behind an event. @param {Caller} caller @param {string} [reviewer] */
export function callerName({ user, project, session }, reviewer) {
  const names = [reviewer, user, project, session].filter(Boolean);
  return names.map((name, at) => [at > 0 && " · ", quoted(name, 60)]);
}
