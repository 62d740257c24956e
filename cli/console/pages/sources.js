// Which sources recalls draw on, and the alerts about them.

import { address, noteFilters } from "../app/address.js";
import { call } from "../app/api.js";
import { askToQuarantine } from "../records/removal.js";
import { alertList } from "../sources/alerts.js";
import { colourOf, shareChart } from "../sources/chart.js";
import { nameOf, voiceOf } from "../sources/names.js";
import { number, percent } from "../text/format.js";
import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { badge, card, empty, heading, table } from "../ui/blocks.js";
import { h, quoted, svg } from "../ui/dom.js";
import { button, choice } from "../ui/forms.js";
import { region } from "../ui/region.js";

const LISTED = 25;
const BUCKETS = 28;

/** @param {SourceUse} use @param {number} rank @param {SourceUse[]} all */
function row(use, rank, all) {
  const { source, channel, records, recalls, share, held } = use;
  const isVoice = !!voiceOf(use);
  const name = h(
    "a",
    { class: "opens source", href: address("memories", isVoice ? { channel } : { source }) },
    h("i", { class: `swatch ${colourOf(all, rank)}` }),
    quoted(nameOf(use), 120),
  );
  const bar = svg(
    "svg",
    { class: `meter long ${colourOf(all, rank)}`, "aria-hidden": "true" },
    svg("rect", { width: `${share * 100}%`, height: "100%" }),
  );
  const quarantine = button(t("Quarantine"), () => askToQuarantine({ source }), "small quiet");
  quarantine.ariaLabel = t("Quarantine {what}", { what: source });
  return [
    name,
    word(channel),
    number(records),
    number(recalls),
    h("span", { class: "authority" }, bar, percent(share)),
    held ? badge("held") : !isVoice && quarantine,
  ];
}

/** @param {string} since */
async function shares(since) {
  const reply = await call("sources", {
    ...(since ? { since } : { even: true }),
    buckets: BUCKETS,
    limit: LISTED,
  });
  const chart = reply.totals.some(Boolean)
    ? shareChart(reply)
    : empty(
        "sources",
        t("No recalls in this period"),
        t("Once agents recall, this shows whose memories they are given."),
      );
  const headings = [
    t("Source"),
    t("Channel"),
    t("Memories"),
    t("Recalls"),
    t("Share of recalls"),
    t("Action"),
  ];
  return [
    card(
      t("Share of hits over time"),
      chart,
      !since && h("span", { class: "muted" }, t("Columns hold equal numbers of recalls.")),
    ),
    reply.sources.length > 0 &&
      card(t("Most recalled"), table("sources", headings, reply.sources.map(row))),
  ];
}

/** @param {Route} route */
export function sourcesPage({ params }) {
  const periods = {
    "": t("Activity"),
    "1h": t("Hour"),
    "1d": t("Day"),
    "7d": t("Week"),
    "30d": t("Month"),
  };
  let since = params.since ?? "";
  const usage = region(() => shares(since));
  const period = choice(t("Period"), periods, since, (chosen) => {
    since = chosen;
    noteFilters({ since });
    usage.reload();
  });
  const alerts = region(async () => alertList(await call("alerts")));
  return [heading(t("Sources"), t("Whose word your agents are taking."), period), alerts, usage];
}
