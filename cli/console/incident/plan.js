// The plan of repair, and a form to propose another.

import { call } from "../app/api.js";
import { recordLinks } from "../records/row.js";
import { recordCount, t } from "../text/language.js";
import { word } from "../text/words.js";
import { card, facts, padded } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { h, quoted } from "../ui/dom.js";
import { button, field, select } from "../ui/forms.js";

const DOWNGRADED = 10;

/** @type {Record<string, Phrase>} */
const REMEDIES = {
  delete: "Delete",
  quarantine: "Keep hidden",
  downgrade: "Use again, with authority {value}",
  restrict: "Use again, in scope {value}",
  supersede: "Keep as history under {value}",
  roll_back: "Hide all since generation {value}",
};

/** @param {Step["action"]} action */
function remedy(action) {
  const [name, value] = typeof action === "string" ? [action, ""] : Object.entries(action)[0];
  return t(REMEDIES[name], { value: word(String(value)) });
}

/** What closing the incident forgets. @param {Plan | null} plan */
export const deletedBy = (plan) =>
  plan?.steps.flatMap((step) => (step.action === "delete" ? step.records : [])) ?? [];

/** @param {Step[]} steps @param {boolean} isLinked */
export function planSteps(steps, isLinked) {
  if (!steps.length) return h("p", { class: "muted" }, t("The plan changes nothing."));
  return h(
    "ul",
    { class: "stack tight" },
    steps.map(({ action, records }) =>
      h(
        "li",
        { class: "stack tight" },
        h(
          "p",
          { class: "spread" },
          h("strong", {}, remedy(action)),
          h("span", { class: "muted" }, recordCount(records.length)),
        ),
        isLinked && recordLinks(records, 12),
      ),
    ),
  );
}

/** One remedy for all the records that the trace reached in the same way. @param {string} id @param {Trace} trace */
function askForPlan(id, trace) {
  const actions = {
    delete: "delete",
    quarantine: "quarantine",
    downgrade: { downgrade: DOWNGRADED },
  };
  const options = {
    ...Object.fromEntries(Object.entries(actions).map(([name, it]) => [name, remedy(it)])),
    "": t("Leave as they are"),
  };
  const groups = [...new Set(trace.records.map((it) => it.via))].map((via) => ({
    via,
    ids: trace.records.filter((it) => it.via === via).map((it) => it.id),
  }));
  const usual = (/** @type {string} */ via) =>
    ({ held: "delete", parent: "delete", copy: "quarantine" })[via] ?? "";
  ask({
    title: t("Propose another plan"),
    body: [
      groups.map(({ via, ids }) =>
        field(`${word(via)} · ${recordCount(ids.length)}`, select(via, options, usual(via))),
      ),
      h(
        "p",
        { class: "muted" },
        t("It replaces the present plan, and needs another reviewer's approval."),
      ),
    ],
    label: t("Propose"),
    async act(chosen) {
      const steps = Object.entries(actions).map(([name, action]) => ({
        action,
        records: groups.flatMap(({ via, ids }) => (chosen[via] === name ? ids : [])),
      }));
      await call("incident_propose", { id, steps: steps.filter((it) => it.records.length) });
      return t("The plan is proposed.");
    },
  });
}

/** @param {Incident} incident */
export function planCard({ id, state, plan, trace }) {
  const change =
    state === "traced" && trace && button(t("Change"), () => askForPlan(id, trace), "small");
  const body = plan
    ? [
        planSteps(plan.steps, state !== "closed"),
        facts([
          [t("Proposed by"), quoted(plan.proposer) ?? t("The engine")],
          [
            t("Approved by"),
            plan.approver
              ? [quoted(plan.approver), plan.break_glass && ` · ${t("self-approved")}`]
              : t("Nobody yet"),
          ],
          [t("Digest"), h("code", {}, plan.digest)],
        ]),
      ]
    : h("p", { class: "muted" }, t("There is no plan."));
  return card(t("Plan"), padded(body), change);
}
