// Chooses what the lineage graph shows: a few records of each column, and a count of the rest.

import { call, recordsById } from "../app/api.js";
import { deletedBy } from "./plan.js";

const DRAWN = 4;

/** @typedef {{record: Shown, via: string}} Drawn */
/** @typedef {{drawn: Drawn[], more: number, forgotten: number, ids: string[] | null}} Group `ids` are null before a trace. */
/** @typedef {{source: string | undefined, held: Group, derived: Group, leads: Group}} Lineage */

/** Before a trace, only the suspects and the hold's own records are known. @param {Incident} incident @param {Hold | undefined} hold */
async function untraced({ suspects }, hold) {
  const where = hold?.source && `source = ${JSON.stringify(hold.source)}`;
  const listed = where
    ? (await call("list", { reviewer: true, where, limit: DRAWN })).records.map((it) => it.id)
    : suspects;
  return listed.map((id) => ({ id, via: hold ? "held" : "suspected" }));
}

/** @param {Incident} incident @param {Hold | undefined} hold @returns {Promise<Lineage>} */
export async function lineageOf(incident, hold) {
  const { trace } = incident;
  const displaced = trace?.displaced.map((id) => ({ id, via: "displaced" })) ?? [];
  const reached = [...(trace?.records ?? (await untraced(incident, hold))), ...displaced];
  const by = (/** @type {string[]} */ ...ways) =>
    ways.flatMap((way) => reached.filter((it) => it.via === way));
  const [held, derived, leads] = [
    by("held", "suspected"),
    by("parent"),
    by("copy", "displaced", "exposed", "batch", "nearby"),
  ];

  const deleted = new Set(incident.state === "closed" ? deletedBy(incident.plan) : []);
  const firstOf = (/** @type {typeof reached} */ all) =>
    all.filter((it) => !deleted.has(it.id)).slice(0, DRAWN);

  const later = await recordsById([derived, leads].flatMap(firstOf).map((it) => it.id));
  // The parents of what is drawn come first, so that their edges can be drawn too.
  const parents = new Set([...later.values()].flatMap((it) => it.parents));
  held.sort((a, b) => Number(parents.has(b.id)) - Number(parents.has(a.id)));
  const records = new Map([...later, ...(await recordsById(firstOf(held).map((it) => it.id)))]);

  /** @param {typeof reached} all @param {number} [expected] The hold's count, until there is a trace. */
  function group(all, expected = 0) {
    const first = firstOf(all);
    const drawn = first.flatMap(({ id, via }) => {
      const record = records.get(id);
      return record ? { record, via } : [];
    });
    const forgotten = all.filter((it) => deleted.has(it.id)).length + first.length - drawn.length;
    const total = Math.max(all.length, trace ? 0 : expected);
    const ids = all.length === total ? all.map((it) => it.id) : null;
    return { drawn, more: total - drawn.length - forgotten, forgotten, ids };
  }
  return {
    source: hold?.source ?? hold?.batch ?? undefined,
    held: group(held, hold?.affected.direct),
    derived: group(derived, hold?.affected.derived),
    leads: group(leads),
  };
}
