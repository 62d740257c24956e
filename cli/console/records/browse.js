// A long list of ids, as pages of memories in a dialog.

import { recordsById } from "../app/api.js";
import { recordCount, t } from "../text/language.js";
import { empty } from "../ui/blocks.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { pagedRegion } from "../ui/region.js";
import { recordRow, rowList, statusBadge } from "./row.js";

const PAGE = 20;

/** @param {string[]} ids */
export function browse(ids) {
  const newest = ids.toSorted((a, b) => Number(b.slice(1)) - Number(a.slice(1)));
  const list = pagedRegion(async (before) => {
    const start = before ? newest.indexOf(before) + 1 : 0;
    const records = [...(await recordsById(newest.slice(start, start + PAGE))).values()];
    const body = records.length
      ? rowList(records.map((it) => recordRow(it, { aside: statusBadge(it) })))
      : empty("memories", t("These memories are gone"));
    const next = start + PAGE < newest.length ? newest[start + PAGE - 1] : null;
    return { content: h("div", { class: "card" }, body), next, isEmpty: false };
  });
  openDialog(recordCount(ids.length), list, "roomy");
}
