// A memory as one row of a list, and links to memories.

import { number, when } from "../text/format.js";
import { recordCount, t } from "../text/language.js";
import { word } from "../text/words.js";
import { badge } from "../ui/blocks.js";
import { h, quoted, quotedSource, svg } from "../ui/dom.js";
import { browse } from "./browse.js";
import { showRecord } from "./drawer.js";

const TRUSTED = 80;
export const LONGEST_WHOLE = 2000;

/** @param {string} id @param {string} kind @param {Child} label */
export const opener = (id, kind, label) =>
  h(
    "button",
    {
      type: "button",
      class: kind,
      "data-place": id,
      "aria-haspopup": "dialog",
      onclick: () => showRecord(id),
    },
    label,
  );

/** The first of `ids`, and a count of the rest. @param {string[]} ids */
export function recordLinks(ids, most = 8, total = ids.length) {
  const links = ids.slice(0, most).map((id) => opener(id, "id opens", id));
  const rest = links.length ? `+${number(total - links.length)}` : recordCount(total);
  const more =
    total > ids.length
      ? h("span", { class: "muted" }, rest)
      : h(
          "button",
          { type: "button", class: "id", title: t("List all"), onclick: () => browse(ids) },
          rest,
        );
  return total > 0 && h("span", { class: "inline" }, links, total > links.length && more);
}

/** @param {number} value From 0 to 100. */
export function authority(value) {
  const bar = svg(
    "svg",
    { class: `meter ${value >= TRUSTED ? "good" : ""}`, "aria-hidden": "true" },
    svg("rect", { width: `${value}%`, height: "100%" }),
  );
  return h(
    "span",
    { class: "authority", title: t("Authority") },
    h("span", { class: "unseen" }, t("Authority")),
    bar,
    value,
  );
}

/** A source is never a link: the page behind it may be the planted one. @param {Shown | Hit} record */
export const origin = ({ channel, source }) =>
  h(
    "span",
    { class: "origin" },
    h("b", {}, word(channel)),
    source !== channel && quotedSource(source, 200),
  );

/** @param {Shown} record */
export function statusBadge({ status, expired, observation }) {
  if (status !== "active") return badge(status);
  return badge(observation ? "observation" : expired ? "expired" : status);
}

/** @param {Shown | Hit} record @param {{lead?: Child, aside?: Child, below?: Child, isWhole?: boolean}} parts */
export function recordRow(record, { lead, aside, below, isWhole }) {
  const text = isWhole
    ? opener(record.id, "memory whole opens", quoted(record.text, LONGEST_WHOLE))
    : opener(record.id, "memory opens", quoted(record.text));
  const about = h(
    "div",
    { class: "about" },
    h("span", { class: "mono" }, record.id),
    origin(record),
    authority(record.authority),
    when(record.time),
  );
  return h(
    "li",
    { class: "row" },
    lead,
    h("div", { class: "grows" }, text, about, below),
    h("div", { class: "aside" }, aside),
  );
}

/** @param {Child} rows */
export const rowList = (rows) => h("ul", { class: "rows" }, rows);

/** A memory's text, where it is only to be read. @param {Shown} record */
const excerpt = (record) =>
  h(
    "li",
    {},
    h("span", { class: "mono muted" }, record.id),
    h("span", { class: "memory" }, quoted(record.text, 200)),
  );

/** @param {Shown[]} records */
export const excerpts = (records, total = records.length) =>
  h(
    "ul",
    { class: "excerpts inset" },
    records.map(excerpt),
    total > records.length &&
      h("li", { class: "muted" }, t("and {n} more", { n: total - records.length })),
  );
