// The proposals and held writes that wait for a person.

import { call } from "../app/api.js";
import { LONGEST_WHOLE, excerpts, recordRow, rowList } from "../records/row.js";
import { memories, t } from "../text/language.js";
import { toneOf } from "../text/words.js";
import { badge, callerName, empty, heading, tag } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { button, field, input } from "../ui/forms.js";
import { pagedRegion } from "../ui/region.js";

const PAGE = 50;
const SAMPLES = 4;

/** One refusal does not stop the rest, and a second try takes only what failed. @param {Shown[]} records @param {"approve" | "reject"} decision */
function decider(records, decision) {
  const left = new Set(records);
  return async (/** @type {object} */ options = {}) => {
    const problems = new Set();
    for (const record of left) {
      await call(decision, { id: record.id, ...options }).then(
        () => left.delete(record),
        (error) => problems.add(error.message),
      );
    }
    if (!left.size) return { memories: memories(records.length) };
    const count = t("{done} of {all} done.", {
      done: records.length - left.size,
      all: records.length,
    });
    throw new Error([count, ...[...problems].slice(0, SAMPLES)].join("\n"));
  };
}

/** @param {Shown[]} records */
function askToApprove(records) {
  const decide = decider(records, "approve");
  const authority = input("authority", {
    type: "number",
    min: 0,
    max: 100,
    placeholder: t("Unchanged"),
  });
  ask({
    title: t("Approve {memories}", { memories: memories(records.length) }),
    body: [
      h("p", { class: "muted" }, t("Agents can recall these from now on.")),
      excerpts(records.slice(0, SAMPLES), records.length),
      field(t("Authority, from 0 to 100; 80 and above is trusted"), authority),
    ],
    label: t("Approve"),
    act: async () =>
      t(
        "Approved {memories}.",
        await decide({ authority: authority.value ? authority.valueAsNumber : undefined }),
      ),
  });
}

/** @param {Shown[]} records */
function askToReject(records) {
  const decide = decider(records, "reject");
  ask({
    title: t("Reject {memories}", { memories: memories(records.length) }),
    body: [
      h("p", { class: "muted" }, t("These stay out of use, and leave the queue.")),
      excerpts(records.slice(0, SAMPLES), records.length),
    ],
    label: t("Reject"),
    kind: "danger",
    act: async () => t("Rejected {memories}.", await decide()),
  });
}

/** @param {Shown} record @param {HTMLInputElement} tick */
function row(record, tick) {
  const reasons = record.reasons.map((reason) => (toneOf(reason) ? badge(reason) : tag(reason)));
  const isCut = record.text.length > LONGEST_WHOLE;
  const below = h(
    "div",
    { class: "about" },
    isCut && h("strong", {}, t("The text goes on. Open it to read the rest.")),
    callerName(record).length > 0 && h("span", {}, callerName(record)),
  );
  return recordRow(record, {
    lead: tick,
    below,
    aside: [reasons, badge(record.type)],
    isWhole: true,
  });
}

/** @param {Shown[]} records */
function queue(records) {
  const ticks = records.map(({ id }) =>
    h("input", { type: "checkbox", "aria-label": t("Select {id}", { id }), onchange: update }),
  );
  const chosen = () => records.filter((_, at) => ticks[at].checked);
  const all = h("input", { type: "checkbox", "aria-label": t("Select all on this page") });
  const count = h("span", { role: "status" });
  const actions = [
    button(t("Reject"), () => askToReject(chosen()), "wary"),
    button(t("Approve"), () => askToApprove(chosen()), "primary"),
  ];
  function update() {
    const n = chosen().length;
    all.checked = n === records.length;
    all.indeterminate = n > 0 && !all.checked;
    fill(count, n ? t("{n} selected", { n }) : t("Select all"));
    actions.forEach((action) => (action.disabled = !n));
  }
  all.addEventListener("change", () => {
    ticks.forEach((tick) => (tick.checked = all.checked));
    update();
  });
  update();
  return [
    h(
      "header",
      { class: "sticky" },
      h("label", { class: "tick" }, all, count),
      h("div", { class: "inline" }, actions),
    ),
    rowList(records.map((record, at) => row(record, ticks[at]))),
  ];
}

export function reviewPage() {
  const list = pagedRegion(async (before) => {
    const { records, next } = await call("review", { limit: PAGE, before });
    const isEmpty = !records.length;
    const help = t(
      "Instructions that agents propose, and writes that the gate holds, appear here.",
    );
    const body = isEmpty ? empty("check", t("Nothing waits for review"), help) : queue(records);
    return { content: h("div", { class: "card" }, body), next, isEmpty };
  });
  return [
    heading(t("Review"), t("Proposals and held writes. No agent sees them until you approve.")),
    list,
  ];
}
