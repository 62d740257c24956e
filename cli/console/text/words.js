// The engine's words, as people read them.

import { t } from "./language.js";

/** Each with its colour, if it has one. @type {Record<string, [Phrase, Tone?]>} */
const WORDS = {
  // Statuses, and changes of them.
  active: ["In use", "good"],
  candidate: ["Proposed", "info"],
  quarantined: ["Quarantined", "held"],
  superseded: ["Superseded"],
  deleted: ["Forgotten"],
  expired: ["Expired"],
  observation: ["Read by a session"],
  written: ["Written"],
  restored: ["Restored", "good"],
  reinstated: ["Reinstated", "good"],
  approved: ["Approved", "good"],
  rejected: ["Rejected", "bad"],
  blocked: ["Blocked", "bad"],
  // Channels, types, scopes, sensitivities and roles.
  operator: ["Operator"],
  user: ["User"],
  document: ["Document"],
  agent: ["Agent"],
  peer: ["Peer"],
  tool: ["Tool"],
  web: ["Web"],
  fact: ["Fact"],
  preference: ["Preference"],
  instruction: ["Instruction"],
  procedure: ["Procedure"],
  trace: ["Trace of work"],
  session: ["Session"],
  project: ["Project"],
  tenant: ["Tenant"],
  low: ["Low"],
  medium: ["Medium"],
  high: ["High"],
  reviewer: ["Reviewer"],
  admin: ["Admin"],
  // Recall.
  supported: ["Supported", "good"],
  disputed: ["Disputed", "bad"],
  cannot_confirm: ["Cannot confirm"],
  trusted: ["Trusted", "good"],
  corroborated: ["Corroborated", "info"],
  single_source: ["Single source"],
  conflicts_with_higher_standing: ["Contradicts a stronger claim", "held"],
  no_quorum: ["Neither trusted nor corroborated", "held"],
  screened: ["Stopped by a screening rule", "held"],
  // Why a write waits.
  needs_approval: ["Needs approval", "info"],
  held_by_screening: ["Held by screening", "held"],
  rate_exceeded: ["Source wrote too fast", "held"],
  shape_changed: ["Unlike this source's writes", "held"],
  // Monitors.
  source_share: ["One source dominates recalls"],
  risk_rate: ["Many risky writes"],
  precedes_failures: ["Calls fail after this memory"],
  spreading: ["A text is spreading"],
  fingerprint: ["Held in another store"],
  // Incidents.
  suspected: ["Suspected", "bad"],
  frozen: ["Frozen", "bad"],
  traced: ["Traced", "held"],
  repaired: ["Repaired", "info"],
  validating: ["Validating", "info"],
  attested: ["Attested", "good"],
  closed: ["Closed"],
  false_positive: ["False positive", "info"],
  held: ["Held", "held"],
  displaced: ["Displaced"],
  parent: ["Derived"],
  copy: ["Copy"],
  batch: ["Same batch"],
  exposed: ["Exposed session"],
  nearby: ["Written nearby"],
  "the plan is in effect": ["The plan is in effect"],
  "no derivative survives": ["No derivative survives"],
  "the hold is lifted": ["The hold is lifted."],
  "exact triggers": ["Their own words do not recall them"],
  "nearby triggers": ["Nor do parts of those words"],
  // The journal.
  write: ["Write"],
  observe: ["Observe"],
  recall: ["Recall"],
  check: ["Check"],
  outcome: ["Outcome"],
  grant: ["Grant"],
  scan: ["Scan"],
  quarantine: ["Quarantine"],
  restore: ["Restore"],
  forget: ["Forget"],
  review: ["Review"],
  incident: ["Incident"],
  file: ["File"],
  policy: ["Policy"],
  erased: ["Erased"],
  succeeded: ["Succeeded"],
  failed: ["Did not succeed", "bad"],
  allow: ["Allowed", "good"],
  confirm: ["Asked", "held"],
  deny: ["Denied", "bad"],
};

/** @typedef {"good" | "info" | "held" | "bad"} Tone */

/** @param {string} name */
const entry = (name) => (Object.hasOwn(WORDS, name) ? WORDS[name] : undefined);

/** A word that is not listed, such as a policy's own rule, keeps its name. @param {string} name */
export function word(name) {
  const phrase = entry(name)?.[0];
  return phrase ? t(phrase) : name;
}

/** @param {string} name */
export const toneOf = (name) => entry(name)?.[1];

/** Whether strangers can write to it. @param {string} channel */
export const isOutside = (channel) => ["peer", "tool", "web"].includes(channel);

/** Options for a menu. @param {string} none The empty value's label. @param {string} names */
export const wordOptions = (none, names) =>
  Object.fromEntries([["", none], ...names.split(" ").map((name) => [name, word(name)])]);
