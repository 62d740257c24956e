// Quarantining and forgetting, each after a preview of what it would reach.

import { address } from "../app/address.js";
import { call, recordsById } from "../app/api.js";
import { memories, t } from "../text/language.js";
import { figures, notice } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input } from "../ui/forms.js";
import { region } from "../ui/region.js";
import { excerpts } from "./row.js";

const SAMPLES = 3;

/** @param {Selector} selector */
async function samples({ ids = [], source }) {
  if (!source) return [...(await recordsById(ids.slice(0, SAMPLES))).values()];
  const where = `source = ${JSON.stringify(source)}`;
  return (await call("list", { reviewer: true, where, limit: SAMPLES })).records;
}

/** What a selector reaches. Its form cannot be sent until that is on the screen. @param {Selector} selector */
export function previewOf(selector) {
  const preview = region(async () => {
    const [{ direct, derived }, records] = await Promise.all([
      call("preview", selector),
      samples(selector),
    ]);
    preview.classList.remove("awaited");
    return [
      figures([
        [t("Selected"), direct],
        [t("Derived from those"), derived],
      ]),
      records.length > 0 && excerpts(records, direct),
      direct + derived === 0 && notice("held", t("This reaches no stored memory.")),
    ];
  });
  preview.classList.add("awaited");
  return preview;
}

/** @param {string[]} ids */
export const sampleOf = (ids) => region(async () => excerpts(await samples({ ids }), ids.length));

/** @param {Affected} affected */
const total = ({ direct, derived }) => ({ memories: memories(direct + derived) });

/** Goes on to the incident that it opens. @param {Selector} selector @param {string} [reason] */
export function askToQuarantine(selector, reason) {
  const { source, ids = [] } = selector;
  const effect = source
    ? t("Agents stop seeing these at once, and all that this source writes later. You can undo it.")
    : t("Agents stop seeing these at once. You can undo it.");
  ask({
    title: t("Quarantine {what}", {
      what: source ?? (ids.length > 1 ? memories(ids.length) : ids[0]),
    }),
    body: [
      h("p", { class: "muted" }, effect),
      previewOf(selector),
      field(t("Reason"), input("reason", { required: true, value: reason })),
    ],
    label: t("Quarantine"),
    async act(values) {
      const placed = await call("quarantine", { ...selector, reason: values.reason });
      location.hash = address(`incidents/${placed.incident}`);
      return t("Quarantined {memories}.", total(placed));
    },
  });
}

/** @param {Shown} record */
export function askToForget({ id }) {
  const selector = { ids: [id] };
  ask({
    title: t("Forget {id}", { id }),
    body: [previewOf(selector), notice("bad", t("This cannot be undone."))],
    label: t("Forget for good"),
    kind: "danger",
    async act() {
      return t("Forgot {memories}.", total(await call("forget", selector)));
    },
  });
}
