// One memory in full: its origin, lineage and history, and who recalled it.

import { address } from "../app/address.js";
import { Refusal, call } from "../app/api.js";
import { fullTime, when } from "../text/format.js";
import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { badge, callerName, empty, facts, notice, tag } from "../ui/blocks.js";
import { closeDialogs, openDialog } from "../ui/dialog.js";
import { fill, h, quoted } from "../ui/dom.js";
import { button } from "../ui/forms.js";
import { region } from "../ui/region.js";
import { askToCorrect } from "./correct.js";
import { askToForget, askToQuarantine } from "./removal.js";
import { authority, origin, recordLinks, statusBadge } from "./row.js";

const TEXT_PART = 10_000;
const HOLDS_SHOWN = 5;
const RECALLS_SHOWN = 8;

/** @param {string} title @param {...Child} body */
const part = (title, ...body) => h("section", { class: "part" }, h("h3", {}, title), body);

/** @param {Shown} record */
function actions(record) {
  const isInUse = record.status === "active";
  return h(
    "div",
    { class: "inline" },
    isInUse &&
      !record.observation &&
      !record.expired &&
      button(t("Correct"), () => askToCorrect(record)),
    isInUse && button(t("Quarantine"), () => askToQuarantine({ ids: [record.id] })),
    button(t("Forget"), () => askToForget(record), "wary"),
  );
}

/** @param {Shown} record */
function originFacts(record) {
  const { location, meta } = record;
  const place = location && [
    location.path,
    location.page && t("Page {n}", { n: location.page }),
    ...location.headings,
  ];
  return facts([
    [t("Source"), origin(record)],
    [t("Authority"), authority(record.authority)],
    [t("Written by"), callerName(record, record.principal ?? undefined)],
    [t("Scope"), word(record.scope)],
    [t("Document"), quoted(place?.filter(Boolean).join(" › "))],
    [t("Time"), when(record.time, fullTime)],
    [t("Valid until"), record.valid_until && when(record.valid_until, fullTime)],
    [t("Sensitivity"), word(record.sensitivity)],
    [t("Key"), quoted(record.key)],
    [t("Ref"), quoted(record.ref)],
    [t("Batch"), record.batch],
    [t("Tags"), record.tags.map(tag)],
    [t("Risk"), record.risk_tags.map(tag)],
    [t("Approved by"), quoted(record.approver)],
    [
      t("Metadata"),
      Object.keys(meta).length > 0 && h("code", {}, quoted(JSON.stringify(meta), 2000)),
    ],
  ]);
}

/** @param {RecordHistory} history */
function lineage({ parents, children, supersedes, superseded_by }) {
  const links = facts([
    [t("Derives from"), recordLinks(parents.map((it) => it.id))],
    [t("Led to"), recordLinks(children)],
    [t("Replaces"), recordLinks(supersedes)],
    [t("Replaced by"), recordLinks(superseded_by)],
  ]);
  return links.hasChildNodes() && part(t("Lineage"), links);
}

/** @param {[Child, string][]} entries */
const dated = (entries) =>
  h(
    "ol",
    { class: "dated" },
    entries.map(([what, time]) => h("li", {}, h("span", {}, what), when(time, fullTime))),
  );

/** A long text comes a part at a time. @param {string} text */
function wholeText(text) {
  const paragraph = h("p", { class: "memory whole" });
  const more = button(t("Show more"), showMore, "small");
  let shown = 0;
  function showMore() {
    shown += TEXT_PART;
    fill(paragraph, quoted(text, shown));
    if (shown >= text.length) more.remove();
  }
  const element = h("div", {}, paragraph, more);
  showMore();
  return element;
}

/** @param {Hold} hold */
const holdNotice = ({ incident, reason }) =>
  notice(
    "held",
    quoted(reason),
    h(
      "a",
      { href: address(`incidents/${incident}`), onclick: closeDialogs },
      `${t("Incident")} ${incident}`,
    ),
  );

/** @param {RecordHistory} history */
async function details(history) {
  const { record, changes, recalled_by } = history;
  const holds = record.holds.length
    ? await call("holds", { ids: record.holds.slice(0, HOLDS_SHOWN) })
    : [];
  const recalls = recalled_by.slice(-RECALLS_SHOWN).reverse();
  const journal = address("audit", { record: record.id, follow: "on" });
  return [
    h("div", { class: "inline" }, statusBadge(record), badge(record.type)),
    wholeText(record.text),
    holds.map(holdNotice),
    actions(record),
    part(t("Origin"), originFacts(record)),
    lineage(history),
    part(
      t("History"),
      dated(
        changes.map(({ change, by, time }) => [[word(change), by && [" · ", quoted(by)]], time]),
      ),
    ),
    part(
      t("Recalled by"),
      recalls.length
        ? dated(
            recalls.map(({ caller, time }) => [
              callerName(caller).length ? callerName(caller) : t("An unnamed caller"),
              time,
            ]),
          )
        : h("p", { class: "muted" }, t("Nobody has recalled it.")),
      h("a", { href: journal, onclick: closeDialogs }, t("What followed, in the journal")),
    ),
  ];
}

/** @param {string} id */
export function showRecord(id) {
  const body = region(() =>
    call("history", { id, reviewer: true }).then(details, (error) => {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      return empty(
        "memories",
        t("This memory is gone"),
        t("It was forgotten, or is out of your reach."),
      );
    }),
  );
  document.querySelectorAll("dialog").forEach((open) => open.matches(".drawer") && open.close());
  openDialog(t("Memory {id}", { id }), body, "drawer");
}
