// A recall as an agent would make it, with what the gates kept back.

import { call, recordsById } from "../app/api.js";
import { recordLinks, recordRow, rowList } from "../records/row.js";
import { number } from "../text/format.js";
import { t } from "../text/language.js";
import { toneOf, word } from "../text/words.js";
import { badge, card, empty, heading, notice } from "../ui/blocks.js";
import { h, quoted } from "../ui/dom.js";
import { checkbox, field, filledIn, filterForm, input, select, valuesOf } from "../ui/forms.js";
import { region } from "../ui/region.js";

const WITHHELD_SHOWN = 20;

/** @type {Record<string, Phrase>} */
const MEANINGS = {
  supported: "There is evidence, and nothing returned contradicts the best of it.",
  disputed: "Another claim contradicts the best one.",
  cannot_confirm: "Nothing relevant is in this scope. Check the user and the project.",
};

/** @param {string} label @param {string[]} ids */
const related = (label, ids) =>
  ids.length > 0 && h("span", { class: "inline" }, label, recordLinks(ids, 5));

/** @param {Hit} hit */
function claim(hit) {
  const below = h(
    "div",
    { class: "about" },
    hit.support > 1 && t("{n} sources say so", { n: hit.support }),
    related(t("Agrees with"), hit.agrees_with),
    related(t("Contradicts"), hit.conflicts_with),
  );
  const score = h("span", { class: "score", title: t("Score") }, hit.score.toFixed(2));
  return recordRow(hit, { below, aside: [badge(hit.standing), score] });
}

/** @param {Withheld[]} withheld */
async function withheldCard(withheld) {
  const shown = withheld.slice(0, WITHHELD_SHOWN);
  const records = await recordsById(shown.map((it) => it.id));
  const rows = shown.map(({ id, reason, against }) => {
    const record = records.get(id);
    const aside = [badge(reason), against && recordLinks([against])];
    return record
      ? recordRow(record, { aside })
      : h("li", { class: "row" }, h("span", { class: "mono grows" }, id), aside);
  });
  const rest = withheld.length - shown.length;
  const more = rest > 0 && h("li", { class: "row muted" }, t("and {n} more", { n: rest }));
  const aside = h("span", { class: "muted" }, t("The agent is told only how many."));
  return card(t("Withheld"), rowList([rows, more]), aside);
}

/** @param {Recalled} reply */
function verdictCard({ verdict, answer, receipt, took_us }) {
  return h(
    "div",
    { class: `card padded verdict ${toneOf(verdict) ?? ""}`, role: "status" },
    h(
      "div",
      { class: "grows" },
      h("h2", {}, word(verdict)),
      h("p", { class: "muted" }, t(MEANINGS[verdict])),
      answer && h("p", { class: "answer" }, quoted(answer)),
    ),
    h("span", { class: "mono muted" }, `${receipt} · ${number(took_us / 1000)} ms`),
  );
}

/** @param {Partial<import("../ui/forms.js").Values>} values */
async function answer({ q, mode, quorum, ...caller }) {
  if (!q) {
    const help = t("You will see each claim with its source and standing, and what was withheld.");
    return h("div", { class: "card" }, empty("recall", t("Ask what an agent would ask"), help));
  }
  const reply = await call("recall", { query: q, mode, quorum: !!quorum, caller });
  const pack = h(
    "details",
    { class: "card padded" },
    h("summary", {}, t("The evidence pack, as the agent gets it")),
    h("pre", {}, quoted(reply.context, 50_000)),
  );
  return [
    verdictCard(reply),
    reply.notes.map((note) => notice("info", note)),
    reply.hits.length > 0 && card(t("Claims"), rowList(reply.hits.map(claim))),
    reply.withheld.length > 0 && (await withheldCard(reply.withheld)),
    pack,
  ];
}

/** @param {Route} route @param {Identity} identity */
export function recallPage({ params }, identity) {
  const form = filterForm(
    params,
    () => results.reload(),
    field(
      t("Question"),
      input("q", { type: "search", placeholder: t("Ask in any language") }),
      "wide",
    ),
    h("button", { class: "button primary" }, t("Recall")),
    h(
      "div",
      { class: "filters" },
      field(
        t("As user"),
        input("user", { placeholder: identity.user ?? t("None"), disabled: !!identity.user }),
      ),
      field(t("In project"), input("project", { placeholder: t("None") })),
      field(t("For task"), input("task", { placeholder: t("None") })),
      field(
        t("Search by"),
        select("mode", { "": t("Hybrid"), text: t("Words"), vector: t("Meaning") }),
      ),
      checkbox("quorum", t("Only trusted or corroborated")),
    ),
  );
  const results = region(() => answer(filledIn(valuesOf(form))));
  return [heading(t("Recall"), t("See what an agent would be told, and why.")), form, results];
}
