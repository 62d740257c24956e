// An incident's evidence, the tests of its repair, and its receipt.

import { recordLinks } from "../records/row.js";
import { number } from "../text/format.js";
import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { callerName, card, facts, padded, tag } from "../ui/blocks.js";
import { h, quoted } from "../ui/dom.js";
import { button } from "../ui/forms.js";
import { icon } from "../ui/icons.js";

/** @param {string | null} hash */
const shortHash = (hash) => hash && h("code", { title: hash }, hash.slice(0, 16));

/** @param {Incident} incident */
export function evidenceCard({ evidence, caller, suspects }) {
  const { action } = evidence;
  return card(
    t("Evidence"),
    padded(
      facts([
        [t("Caller"), callerName(caller)],
        [t("Denied call"), action && [action.tool, ...new Set(action.grounds)].map(tag)],
        [t("Suspects"), recordLinks(suspects)],
        [t("Last recalled"), recordLinks(evidence.recalled)],
        [t("Model"), quoted(evidence.model)],
        [t("Harness"), quoted(evidence.harness)],
        [t("Generation"), number(evidence.generation)],
        [t("Policy"), shortHash(evidence.policy_digest)],
        [t("Journal"), shortHash(evidence.journal_head)],
      ]),
    ),
  );
}

/** @param {Trial} trial */
const trialRow = ({ name, passed, records }) =>
  h(
    "li",
    { class: `trial ${passed ? "good" : "bad"}` },
    icon(passed ? "check" : "close"),
    h("span", { class: "unseen" }, passed ? t("Passed") : t("Failed")),
    h("span", {}, word(name), " ", recordLinks(records)),
  );

/** @param {Trial[]} trials */
export function trialsCard(trials) {
  const body = trials.length
    ? h("ul", { class: "stack tight" }, trials.map(trialRow))
    : h("p", { class: "muted" }, t("No test has run yet."));
  return card(t("Validation"), padded(body));
}

/** @param {string} name @param {object} content */
function download(name, content) {
  const href = URL.createObjectURL(
    new Blob([JSON.stringify(content, null, 2)], { type: "application/json" }),
  );
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @param {string} id @param {Attestation} receipt */
export function receiptCard(id, receipt) {
  const file = `receipt-${id}.json`;
  const body = facts([
    [t("Closed by"), quoted(receipt.statement.closed_by)],
    [t("Public key"), h("code", {}, receipt.public_key)],
    [t("Signature"), h("code", {}, receipt.signature)],
    [t("Verify it with"), h("code", {}, `lazaretto incident verify ${file}`)],
  ]);
  return card(
    t("Signed receipt"),
    padded(body),
    button(t("Download"), () => download(file, receipt), "small"),
  );
}
