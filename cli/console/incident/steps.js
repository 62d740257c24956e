// The steps of a repair: which comes next, and what each asks before it acts.

import { call } from "../app/api.js";
import { previewOf, sampleOf } from "../records/removal.js";
import { recordCount, t } from "../text/language.js";
import { notice } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox } from "../ui/forms.js";
import { deletedBy, planSteps } from "./plan.js";

/**
 * A step either runs at once or asks first.
 * @typedef {{label: Phrase, help: Phrase} & (
 *   {run: (incident: Incident) => Promise<unknown>} | {ask: (incident: Incident, by: Identity) => void}
 * )} Move
 */

/** @param {Phrase} text */
const says = (text) => h("p", { class: "muted" }, t(text));

/** @satisfies {Record<string, Move>} */
export const MOVES = {
  freeze: {
    label: "Freeze the evidence",
    help: "Store how things stood, so that nothing can change it later.",
    run: ({ id }) => call("incident_freeze", { id }),
  },
  quarantine: {
    label: "Quarantine the suspects",
    help: "Take them out of use, with all that derives from them.",
    ask: askToHold,
  },
  trace: {
    label: "Trace",
    help: "Find what these memories touched, and have the engine draft a plan.",
    run: ({ id }) => call("incident_trace", { id }).then(() => call("incident_draft", { id })),
  },
  draft: {
    label: "Draft a plan",
    help: "The engine proposes to delete what is held, and to hide copies of it.",
    run: ({ id }) => call("incident_draft", { id }),
  },
  approve: {
    label: "Approve the plan",
    help: "Read the plan below. Your approval names its digest.",
    ask: askToApprove,
  },
  apply: {
    label: "Apply the plan",
    help: "It takes effect in one commit, and can be undone until the incident closes.",
    run: ({ id, plan }) => call("incident_apply", { id, digest: plan?.digest }),
  },
  validate: {
    label: "Validate",
    help: "Test that the repair is in effect, and that nothing brings these memories back.",
    run: ({ id }) => call("incident_validate", { id }),
  },
  rollback: {
    label: "Roll back",
    help: "A test failed. Undo the plan, then trace again.",
    ask: askToRollBack,
  },
  close: {
    label: "Close the incident",
    help: "Forget what the plan deletes, and sign a receipt.",
    ask: askToClose,
  },
  clear: {
    label: "False positive",
    help: "The hold is lifted, and agents can recall these memories again.",
    ask: askToClear,
  },
};

/** @param {Incident} incident @returns {Move | undefined} */
export function nextStep({ state, plan, trials }) {
  if (state === "traced") return !plan ? MOVES.draft : plan.approver ? MOVES.apply : MOVES.approve;
  if (state === "repaired" && trials.some((it) => !it.passed)) return MOVES.rollback;
  const { freeze, quarantine, trace, validate, close } = MOVES;
  return {
    suspected: freeze,
    frozen: quarantine,
    quarantined: trace,
    repaired: validate,
    validating: validate,
    false_positive: validate,
    attested: close,
  }[state];
}

/** The ways back. @param {Incident} incident @returns {Move[]} */
export function otherSteps(incident) {
  const { state, plan } = incident;
  if (state === "traced") return [{ ...MOVES.trace, label: "Trace again" }, MOVES.clear];
  if (["frozen", "quarantined"].includes(state)) return [MOVES.clear];
  const isApplied = plan && ["repaired", "validating", "attested"].includes(state);
  return isApplied && nextStep(incident) !== MOVES.rollback ? [MOVES.rollback] : [];
}

/**
 * @param {Phrase} label @param {Child} body @param {Phrase} done
 * @param {(values: import("../ui/forms.js").Values) => Promise<unknown>} act @param {string} [kind]
 */
function confirm(label, body, done, act, kind) {
  ask({
    title: t(label),
    label: t(label),
    body,
    kind,
    act: (values) => act(values).then(() => t(done)),
  });
}

/** @param {Incident} incident */
function askToHold({ id, suspects }) {
  const body = [
    says("Agents stop seeing these at once. You can undo it."),
    previewOf({ ids: suspects }),
  ];
  confirm("Quarantine the suspects", body, "The suspects are out of use.", () =>
    call("incident_quarantine", { id }),
  );
}

/** @param {Incident} incident @param {Identity} by */
function askToApprove({ id, plan }, by) {
  const body = [
    h("div", { class: "inset" }, planSteps(plan?.steps ?? [], false)),
    h("p", { class: "muted" }, t("Digest"), " ", h("code", {}, plan?.digest)),
    plan?.proposer === by.name && [
      notice("held", t("You proposed this plan, so someone else should approve it.")),
      checkbox("glass", t("Approve it myself, and say so in the receipt"), { required: true }),
    ],
  ];
  confirm("Approve the plan", body, "The plan is approved.", ({ glass }) =>
    call("incident_approve", { id, digest: plan?.digest, break_glass: !!glass }),
  );
}

/** @param {Incident} incident */
function askToRollBack({ id }) {
  confirm(
    "Roll back",
    says("The plan is undone. The quarantine stays."),
    "The plan is undone.",
    () => call("incident_rollback", { id }),
  );
}

/** @param {Incident} incident */
function askToClear({ id }) {
  confirm("Lift the hold", says(MOVES.clear.help), "The hold is lifted.", () =>
    call("incident_false_positive", { id }),
  );
}

/** @param {Incident} incident */
function askToClose({ id, plan }) {
  const deleted = deletedBy(plan);
  const warning = t("This forgets {records} for good, and cannot be undone.", {
    records: recordCount(deleted.length),
  });
  const body = [
    deleted.length > 0 && sampleOf(deleted),
    deleted.length ? notice("bad", warning) : says("Nothing is forgotten. A receipt is signed."),
  ];
  confirm(
    "Close the incident",
    body,
    "The incident is closed.",
    () => call("incident_close", { id }),
    deleted.length ? "danger" : "primary",
  );
}
