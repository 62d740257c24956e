// The incidents, newest first.

import { address } from "../app/address.js";
import { call } from "../app/api.js";
import { holdsOf, subjectOf } from "../incident/subject.js";
import { nextStep } from "../incident/steps.js";
import { rowList } from "../records/row.js";
import { when } from "../text/format.js";
import { t } from "../text/language.js";
import { badge, empty, heading } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { pagedRegion } from "../ui/region.js";

const PAGE = 20;

/** @param {Incident} incident @param {Hold | undefined} hold */
function row(incident, hold) {
  const { title, detail } = subjectOf(incident, hold);
  const next = nextStep(incident);
  const about = h(
    "div",
    { class: "about" },
    h("span", { class: "mono" }, incident.id),
    detail,
    when(incident.timeline[0][1]),
  );
  return h(
    "li",
    { class: "row" },
    h(
      "div",
      { class: "grows" },
      h("a", { class: "memory opens", href: address(`incidents/${incident.id}`) }, title),
      about,
    ),
    h(
      "div",
      { class: "aside" },
      next && h("span", { class: "muted" }, t("Next: {step}", { step: t(next.label) })),
      badge(incident.state),
    ),
  );
}

export function incidentsPage() {
  const list = pagedRegion(async (before) => {
    const latest = await call("incidents", { limit: PAGE + 1, before });
    const incidents = latest.slice(-PAGE).reverse();
    const holds = await holdsOf(incidents);
    const isEmpty = !incidents.length;
    const body = isEmpty
      ? empty("incidents", t("No incidents"), t("A quarantine or a denied tool call opens one."))
      : rowList(incidents.map((it) => row(it, holds.get(it.id))));
    return {
      content: h("div", { class: "card" }, body),
      next: latest.length > PAGE ? incidents[PAGE - 1].id : null,
      isEmpty,
    };
  });
  return [
    heading(t("Incidents"), t("From a bad memory to a tested repair and a signed receipt.")),
    list,
  ];
}
