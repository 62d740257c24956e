// Each source's share of the hits over time, as stacked columns. Lengths are percentages, so the
// chart fills any width without being drawn again.

import { fullTime, percent, timeFormatFor } from "../text/format.js";
import { counted, t } from "../text/language.js";
import { isOutside } from "../text/words.js";
import { fill, h, quotedSource, svg } from "../ui/dom.js";
import { nameOf } from "./names.js";

const COLOURS = 5;

/** So that a few columns stay columns. */
const FEWEST_SLOTS = 8;
const TICKS = 4;
/** Of a column's slot, on each side. */
const GAP = 0.12;

/** @param {SourceUse[]} sources @param {number} rank */
export function colourOf(sources, rank) {
  if (rank >= COLOURS) return "others";
  const sides = sources.map((it) => (isOutside(it.channel) ? "outside" : "inside"));
  return `${sides[rank]}-${sides.slice(0, rank).filter((it) => it === sides[rank]).length}`;
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The leading sources, then all others as one. @param {Sources} reply */
function layersOf({ totals, sources }) {
  const layers = sources
    .slice(0, COLOURS)
    .map((use, rank) => ({
      name: nameOf(use),
      series: use.series,
      colour: colourOf(sources, rank),
    }));
  const series = totals.map((total, at) =>
    Math.max(0, total - sum(layers.map((it) => it.series[at]))),
  );
  return series.some(Boolean)
    ? [...layers, { name: t("All others"), series, colour: colourOf(sources, COLOURS) }]
    : layers;
}

/** @param {ReturnType<typeof layersOf>} layers @param {number} at @param {number} slot */
function column(layers, at, slot) {
  const total = sum(layers.map((it) => it.series[at]));
  const across = { x: `${(at + GAP) * slot}%`, width: `${(1 - 2 * GAP) * slot}%` };
  let top = 100;
  const parts = layers
    .filter((it) => it.series[at])
    .map(({ series, colour }) => {
      const height = (100 * series[at]) / total;
      top -= height;
      return svg("rect", {
        ...across,
        class: `part ${colour}`,
        y: `${top}%`,
        height: `${height}%`,
      });
    });
  return svg(
    "g",
    {},
    svg("rect", { class: "slot", x: `${at * slot}%`, width: `${slot}%`, height: "100%" }),
    parts,
  );
}

/** @param {string[]} buckets @param {number} slot */
function axes(buckets, slot) {
  const span = Date.parse(buckets[buckets.length - 1]) - Date.parse(buckets[0]);
  const format = timeFormatFor(span / TICKS);
  const levels = [0, 0.5, 1].map((share) => {
    const y = `${100 - share * 100}%`;
    return [
      svg("line", { x2: "100%", y1: y, y2: y }),
      svg("text", { x: -8, y, dy: 4, "text-anchor": "end" }, percent(share)),
    ];
  });
  const every = Math.ceil(100 / slot / TICKS);
  const times = buckets.map(
    (time, at) =>
      at % every === 0 &&
      svg("text", { class: "moment", x: `${(at + GAP) * slot}%`, y: "100%", dy: 20 }, format(time)),
  );
  return [svg("g", {}, levels), svg("g", {}, times)];
}

/** The legend reads out the column under the pointer or the arrow keys. @param {Sources} reply */
export function shareChart(reply) {
  const { buckets, totals } = reply;
  const layers = layersOf(reply);
  const slot = 100 / Math.max(buckets.length, FEWEST_SLOTS);
  const columns = buckets.map((_, at) => column(layers, at, slot));
  const legend = h("figcaption", { "aria-live": "polite" });
  /** @type {number | null} */
  let chosen = null;

  /** @param {number | null} at */
  function choose(at) {
    chosen = at;
    columns.forEach((it, index) => it.classList.toggle("chosen", index === at));
    const hits = (/** @type {number[]} */ series) => (at === null ? sum(series) : series[at]);
    const entries = layers.map(({ name, series, colour }) =>
      h(
        "li",
        {},
        h("i", { class: `swatch ${colour}` }),
        quotedSource(name, 120),
        h("b", {}, percent(hits(series) / (hits(totals) || 1))),
      ),
    );
    const title = h("strong", {}, at === null ? t("Whole period") : fullTime(buckets[at]));
    fill(
      legend,
      h(
        "p",
        { class: "spread" },
        title,
        h("span", { class: "muted" }, counted(hits(totals), "{n} hit", "{n} hits")),
      ),
      h("ul", {}, entries),
      h("small", {}, t("Warm colours are outside sources.")),
    );
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(((chosen ?? (step > 0 ? -1 : 0)) + step + buckets.length) % buckets.length);
  }

  columns.forEach((it, at) => it.addEventListener("pointerenter", () => choose(at)));
  choose(null);
  const label = t("Share of each source over time. The arrow keys read each column.");
  const leave = () => choose(null);
  const plot = h(
    "div",
    {
      class: "plot",
      role: "group",
      "aria-label": label,
      tabindex: 0,
      onkeydown,
      onpointerleave: leave,
      onblur: leave,
    },
    svg("svg", { "aria-hidden": "true" }, axes(buckets, slot), columns),
  );
  return h("figure", { class: "chart padded" }, plot, legend);
}
