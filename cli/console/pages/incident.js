// One incident, from its evidence to its receipt.

import { address } from "../app/address.js";
import { call } from "../app/api.js";
import { evidenceCard, receiptCard, trialsCard } from "../incident/findings.js";
import { lineageCard } from "../incident/graph.js";
import { lineageOf } from "../incident/lineage.js";
import { planCard } from "../incident/plan.js";
import { progressCard } from "../incident/progress.js";
import { holdsOf, subjectOf } from "../incident/subject.js";
import { t } from "../text/language.js";
import { badge, heading } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { region } from "../ui/region.js";

/** @param {string} id @param {Identity} identity */
async function dossier(id, identity) {
  const incident = await call("incident", { id });
  const hold = (await holdsOf([incident])).get(id);
  const { title, detail } = subjectOf(incident, hold);
  const journal = h(
    "a",
    { class: "button", href: address("audit", { incident: id }) },
    t("Journal"),
  );
  const lead = h(
    "span",
    { class: "inline" },
    badge(incident.state),
    h("span", { class: "mono" }, id),
    detail,
  );
  return [
    heading(title, lead, journal),
    progressCard(incident, hold, identity),
    incident.receipt && receiptCard(id, incident.receipt),
    lineageCard(await lineageOf(incident, hold), incident.trace),
    h(
      "div",
      { class: "columns" },
      planCard(incident),
      trialsCard(incident.trials),
      evidenceCard(incident),
    ),
  ];
}

/** @param {string} id @param {Identity} identity */
export const incidentPage = (id, identity) => [
  h("a", { class: "up", href: address("incidents") }, icon("back"), t("Incidents")),
  region(() => dossier(id, identity)),
];
