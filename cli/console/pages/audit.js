// The journal, newest first.

import { address } from "../app/address.js";
import { call } from "../app/api.js";
import { recordLinks } from "../records/row.js";
import { fullTime, when } from "../text/format.js";
import { t } from "../text/language.js";
import { word, wordOptions } from "../text/words.js";
import { badge, callerName, empty, heading, notice, table, tag } from "../ui/blocks.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import {
  button,
  checkbox,
  field,
  filledIn,
  filterForm,
  input,
  select,
  valuesOf,
} from "../ui/forms.js";
import { pagedRegion, region } from "../ui/region.js";

const PAGE = 50;
const KINDS =
  "write observe recall check outcome grant scan quarantine restore forget review incident file policy erased";

/** @param {JournalEvent} event */
function row({ id, time, entry }) {
  const {
    kind,
    caller,
    by,
    outcome,
    records = [],
    count,
    rules = [],
    tool,
    batch,
    incident,
  } = entry;
  const details = [
    outcome && badge(outcome),
    [tool, batch, ...rules].map((name) => name && tag(name)),
    incident && h("a", { class: "id opens", href: address(`incidents/${incident}`) }, incident),
    recordLinks(records, 4, Math.max(count ?? 0, records.length)),
  ];
  return [
    h("span", { class: "mono muted" }, id),
    when(time, fullTime),
    h("strong", {}, word(kind)),
    callerName(caller, by),
    h("div", { class: "inline" }, details),
  ];
}

async function verification() {
  const { ok, events, head, problem } = await call("verify_journal");
  if (!ok) return notice("bad", [h("strong", {}, t("The chain is broken")), h("p", {}, problem)]);
  return [
    notice("good", t("The chain is whole. Events checked: {n}.", { n: events })),
    head && [
      h(
        "p",
        { class: "muted" },
        t("Keep its last hash elsewhere, to notice if the journal is ever rewritten."),
      ),
      h("code", { class: "inset" }, head),
    ],
  ];
}

/** @param {Route} route */
export function auditPage({ params }) {
  const form = filterForm(
    params,
    () => list.restart(),
    field(t("Event"), select("kind", wordOptions(t("Any"), KINDS))),
    field(t("Memory"), input("record", { placeholder: "m42" })),
    field(t("User"), input("user")),
    field(t("Session"), input("session")),
    field(t("Incident"), input("incident", { placeholder: "i42" })),
    field(t("Since"), input("since", { placeholder: "3d" })),
    h("button", { class: "button primary" }, t("Filter")),
    h(
      "div",
      { class: "filters" },
      checkbox("follow", t("With a memory, also show what its readers did next")),
    ),
  );
  const list = pagedRegion(async (before) => {
    const { user, follow, ...filters } = filledIn(valuesOf(form));
    const latest = await call("audit", {
      ...filters,
      follow: !!follow,
      caller: { user },
      limit: PAGE + 1,
      before,
    });
    const events = latest.slice(-PAGE).reverse();
    const isEmpty = !events.length;
    const body = isEmpty
      ? empty(
          "audit",
          t("No events"),
          t("Writes, recalls and decisions that pass these filters appear here."),
        )
      : table("journal", [t("Id"), t("Time"), t("Event"), t("Who"), t("Details")], events.map(row));
    return {
      content: h("div", { class: "card" }, body),
      next: latest.length > PAGE ? events[PAGE - 1].id : null,
      isEmpty,
    };
  });
  const verify = button(t("Verify the chain"), () =>
    openDialog(t("Verify the chain"), region(verification)),
  );
  return [
    heading(t("Audit"), t("Every write, recall and decision, in one hash chain."), verify),
    form,
    list,
  ];
}
