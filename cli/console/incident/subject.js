// What an incident is about, in words.

import { call } from "../app/api.js";
import { memories, t } from "../text/language.js";
import { quoted } from "../ui/dom.js";

/** Each incident's hold, lifted or not, by the incident's id. @param {Incident[]} incidents */
export async function holdsOf(incidents) {
  const ids = incidents.flatMap((it) => it.hold ?? []);
  const holds = ids.length ? await call("holds", { ids }) : [];
  return new Map(holds.map((hold) => [hold.incident, hold]));
}

/** @param {Incident} incident @param {Hold | undefined} hold */
export function subjectOf({ evidence, suspects }, hold) {
  const count = memories(hold ? hold.affected.direct + hold.affected.derived : suspects.length);
  const detail = quoted(hold?.source ?? hold?.batch ?? count, 120);
  if (evidence.action)
    return { title: t("A call to {tool} was denied", { tool: evidence.action.tool }), detail };
  return { title: hold ? quoted(hold.reason, 200) : t("Memories under suspicion"), detail };
}
