// What the monitors found, each with the quarantine that would answer it.

import { askToQuarantine } from "../records/removal.js";
import { recordLinks } from "../records/row.js";
import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { notice } from "../ui/blocks.js";
import { h, quoted } from "../ui/dom.js";
import { button } from "../ui/forms.js";

const SHOWN = 3;
const MOST = 100;
/** The other monitors blame records, and not all that their source wrote. */
const BLAME_A_SOURCE = ["source_share", "risk_rate"];

/** @param {Alert} alert */
function alertNotice({ monitor, message, source, records }) {
  const selector = source && BLAME_A_SOURCE.includes(monitor) ? { source } : { ids: records };
  const body = [
    h("p", {}, h("strong", {}, word(monitor)), source && [" · ", quoted(source, 120)]),
    h(
      "div",
      { class: "about" },
      h("span", { class: "sentence", lang: "en" }, message),
      recordLinks(records, 5),
    ),
  ];
  return notice(
    "held",
    body,
    button(t("Preview quarantine"), () => askToQuarantine(selector, word(monitor))),
  );
}

/** @param {Alert[]} alerts */
export function alertList(alerts) {
  if (!alerts.length) return notice("good", t("No monitor has raised an alert."));
  const rest = alerts.slice(SHOWN, MOST);
  const more = h(
    "details",
    {},
    h("summary", {}, t("and {n} more", { n: alerts.length - SHOWN })),
    h("div", { class: "stack" }, rest.map(alertNotice)),
  );
  return h(
    "section",
    { class: "stack tight", "aria-label": t("Alerts") },
    alerts.slice(0, SHOWN).map(alertNotice),
    rest.length > 0 && more,
  );
}
