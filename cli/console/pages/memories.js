// Every memory that the reviewer reaches, whatever its status.

import { call } from "../app/api.js";
import { recordRow, rowList, statusBadge } from "../records/row.js";
import { t } from "../text/language.js";
import { wordOptions } from "../text/words.js";
import { badge, empty, figures, heading } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { field, filledIn, filterForm, input, select, valuesOf } from "../ui/forms.js";
import { pagedRegion, region } from "../ui/region.js";

const PAGE = 25;

/** @param {Partial<import("../ui/forms.js").Values>} filters */
function request({ q, status, where, ...fields }) {
  const tests = Object.entries(fields).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  if (where) tests.push(tests.length ? `(${where})` : where);
  const search = q && /^m\d+$/.test(q) ? { ids: [q] } : { words: q };
  return {
    reviewer: true,
    limit: PAGE,
    status,
    where: tests.join(" and ") || undefined,
    ...search,
  };
}

/** @param {Shown} record */
const row = (record) =>
  recordRow(record, { aside: [record.type !== "fact" && badge(record.type), statusBadge(record)] });

/** @param {boolean} isFiltered */
const nothing = (isFiltered) =>
  isFiltered
    ? empty(
        "recall",
        t("No memory matches"),
        t("A memory must have every word, and pass every filter."),
      )
    : empty("memories", t("No memories yet"), [
        t("They appear here as agents write them. To try it:"),
        h("code", {}, 'lazaretto remember "…"'),
      ]);

async function counts() {
  const { records, active, held } = await call("stats");
  return figures([
    [t("Stored"), records],
    [t("In use"), active],
    [t("Held"), held],
  ]);
}

/** @param {Route} route */
export function memoriesPage({ params }) {
  const any = t("Any");
  const form = filterForm(
    params,
    () => list.restart(),
    field(
      t("Search"),
      input("q", { type: "search", placeholder: t("Words, or an id such as m42") }),
      "wide",
    ),
    field(
      t("Status"),
      select("status", wordOptions(any, "active candidate quarantined superseded")),
    ),
    field(
      t("Channel"),
      select("channel", wordOptions(any, "operator user document agent peer tool web")),
    ),
    field(
      t("Type"),
      select("type", wordOptions(any, "fact preference instruction procedure trace")),
    ),
    h("button", { class: "button primary" }, t("Search")),
    h(
      "details",
      { open: !!(params.source || params.user || params.where) },
      h("summary", {}, t("More filters")),
      h(
        "div",
        { class: "filters" },
        field(t("Source"), input("source", { placeholder: "example.com" })),
        field(t("User"), input("user")),
        field(
          t("Expression"),
          input("where", { placeholder: "authority < 50 and tag = billing" }),
          "wide",
        ),
      ),
    ),
  );
  const list = pagedRegion(async (before) => {
    const filters = filledIn(valuesOf(form));
    const { records, next } = await call("list", { ...request(filters), before });
    const isEmpty = !records.length;
    const body = isEmpty ? nothing(Object.keys(filters).length > 0) : rowList(records.map(row));
    return { content: h("div", { class: "card" }, body), next, isEmpty };
  });
  // The figures are an extra: the list says what is wrong.
  const totals = region(() => counts().catch(() => null));
  return [
    heading(t("Memories"), t("What your agents believe, and where it came from."), totals),
    form,
    list,
  ];
}
