// Calls to the server.

import { t } from "../text/language.js";
import { token } from "./session.js";

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if the server did not answer. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} name @param {string} bearer @param {object} [body] */
async function request(name, bearer, body) {
  const response = await fetch(`/v1/${name}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(t("The server does not answer. Is lazaretto serve still running?"), 0);
  });
  if (response.ok) return response.json();
  if (response.status === 401) throw new Refusal(t("The server does not know this token."), 401);
  const reply = await response.json().catch(() => ({}));
  throw new Refusal(reply.error ?? `HTTP ${response.status}`, response.status);
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {object} [body]
 * @returns {Promise<Replies[Name]>}
 */
export const call = (name, body = {}) => request(name, token() ?? "", body);

/** @param {string} bearer @returns {Promise<Identity>} */
export async function identify(bearer) {
  // A header cannot carry anything else.
  if (!/^[!-~]+$/.test(bearer)) throw new Refusal(t("The server does not know this token."), 401);
  const identity = await request("whoami", bearer);
  if (identity.role === "agent") {
    throw new Refusal(t("This is an agent's token. The console needs a reviewer's."), 403);
  }
  return identity;
}

/** Those of `ids` that still exist, in one request. @param {string[]} ids */
export async function recordsById(ids) {
  const page = ids.length ? await call("list", { reviewer: true, ids, limit: ids.length }) : null;
  return new Map(page?.records.map((record) => [record.id, record]));
}
