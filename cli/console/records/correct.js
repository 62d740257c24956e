// Replaces a memory with a reviewer's version of it.

import { call } from "../app/api.js";
import { t } from "../text/language.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field } from "../ui/forms.js";

/** @param {Shown} record @param {string} text */
async function correct(record, text) {
  const { id, type, key, ref, scope, tags, meta, sensitivity, user, project } = record;
  // Only a record of the same scope can replace another.
  const caller = { user, project, session: scope === "session" ? record.session : null };
  const written = await call("remember", {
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
  });
  if (written.superseded.includes(id))
    return t("{new} replaces {old}.", { new: written.id, old: id });
  if (written.status !== "active") return t("{new} waits for review.", { new: written.id });
  // Two versions in use would contradict each other.
  await call("forget", { ids: [written.id] });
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
