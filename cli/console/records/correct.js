// Replaces a memory with a reviewer's version of it.

import { call } from "../app/api.js";
import { t } from "../text/language.js";
import { isOutside } from "../text/words.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field } from "../ui/forms.js";

/** A write that keeps all of a record but its text and its origin. @param {Shown} record @param {string} text */
function newVersion(record, text) {
  const { id, type, key, ref, scope, tags, meta, sensitivity, user, project } = record;
  // Only a record of the same scope, and of no lower authority, can replace another.
  const caller = { user, project, session: scope === "session" ? record.session : null };
  const channel = record.channel === "operator" ? "operator" : null;
  // An outside record expires because of its channel, which the new one does not share.
  const valid_until = isOutside(record.channel) ? null : record.valid_until;
  return {
    text,
    supersedes: id,
    type,
    key,
    ref,
    scope,
    tags,
    meta,
    sensitivity,
    caller,
    channel,
    valid_until,
  };
}

/** @param {Shown} record @param {string} text */
async function correct(record, text) {
  // Replies mask credentials, and a masked name would be another name.
  if (JSON.stringify([record.key, record.ref, record.tags, record.meta]).includes("[masked:"))
    throw new Error(t("Some of its fields are masked here. Correct it on the command line."));
  const { id, status, superseded } = await call("remember", newVersion(record, text));
  const names = { new: id, old: record.id };
  if (superseded.includes(record.id)) return t("{new} replaces {old}.", names);
  if (status !== "active") return t("{new} waits for review.", names);
  // Forgetting it would not bring back the others that it replaced.
  if (superseded.length)
    throw new Error(t("{new} is stored, but it could not replace {old}.", names));
  await call("forget", { ids: [id] });
  throw new Error(t("Your token's channel has too little authority to replace this memory."));
}

/** @param {Shown} record */
export function askToCorrect(record) {
  const text = h("textarea", { name: "text", rows: 5, required: true, dir: "auto" });
  text.value = record.text;
  ask({
    title: t("Correct {id}", { id: record.id }),
    body: [
      field(t("What is true"), text),
      h(
        "p",
        { class: "muted" },
        t(
          "This is stored as your own statement, with your authority. The old version stays in the history.",
        ),
      ),
    ],
    label: t("Save the correction"),
    act: () => correct(record, text.value),
  });
}
