// Draws a lineage from left to right: the source, what it wrote, and what came of that.

import { browse } from "../records/browse.js";
import { opener } from "../records/row.js";
import { recordCount, t } from "../text/language.js";
import { toneOf, word } from "../text/words.js";
import { card, figures, notice } from "../ui/blocks.js";
import { h, quoted, svg } from "../ui/dom.js";

const NODE = { width: 264, height: 56, gap: 8 };
const COUNT_HEIGHT = 32;
const SOURCE_WIDTH = 176;
const COLUMN_GAP = 64;
/** A frame's margin around its nodes, and the room above them for its title. */
const FRAME = { margin: 10, title: 32, gap: 14 };
const UNRESOLVED_SHOWN = 10;

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {Box & {content: Element, record?: Shown}} Placed */

/** @param {import("./lineage.js").Drawn} drawn */
function recordNode({ record, via }) {
  const isLead = !["held", "parent", "suspected"].includes(via);
  const what = word(isLead ? via : record.observation ? "observation" : record.channel);
  const top = h(
    "small",
    {},
    h("span", { class: "mono" }, record.id),
    what,
    h("em", {}, word(record.status)),
  );
  return opener(record.id, `node ${toneOf(record.status) ?? ""}`, [
    top,
    h("span", { class: "line" }, quoted(record.text, 120)),
  ]);
}

/** @param {string} label @param {string[] | null} ids */
const tally = (label, ids) =>
  ids
    ? h("button", { type: "button", class: "node tally", onclick: () => browse(ids) }, label)
    : h("div", { class: "node tally" }, label);

/** A group's nodes, one under another, in a titled frame. @param {string} title @param {import("./lineage.js").Group} group @param {number} x @param {number} y */
function frame(title, { drawn, more, forgotten, ids }, x, y) {
  const rest = drawn.length ? t("and {n} more", { n: more }) : recordCount(more);
  const gone = t("{records}, forgotten", { records: recordCount(forgotten) });
  const counts = [more > 0 && tally(rest, ids), forgotten > 0 && tally(gone, null)];
  const items = [
    ...drawn.map((it) => ({ content: recordNode(it), record: it.record, height: NODE.height })),
    ...counts.flatMap((content) => (content ? { content, height: COUNT_HEIGHT } : [])),
  ];
  let bottom = y + FRAME.title;
  /** @type {Placed[]} */
  const nodes = items.map((item) => {
    const node = { ...item, x: x + FRAME.margin, y: bottom, width: NODE.width };
    bottom += item.height + NODE.gap;
    return node;
  });
  const height = nodes.length ? bottom - NODE.gap + FRAME.margin - y : 0;
  return { title, nodes, x, y, width: NODE.width + 2 * FRAME.margin, height };
}

/** @param {Box} from @param {Box} to @param {string} [kind] */
function edge(from, to, kind = "") {
  const [x1, y1, y2] = [from.x + from.width, from.y + from.height / 2, to.y + to.height / 2];
  // Within one column, an edge loops out to the right.
  const isLoop = from.x === to.x;
  const x2 = isLoop ? x1 : to.x;
  const bend = isLoop ? x1 + COLUMN_GAP * 0.7 : (x1 + x2) / 2;
  return svg("path", {
    class: `edge ${kind}`,
    d: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`,
    "marker-end": "url(#arrow)",
  });
}

/** @param {Placed} node */
const place = ({ x, y, width, height, content }) =>
  svg("foreignObject", { x, y, width, height }, content);

/** @param {ReturnType<typeof frame>} box @param {string} kind */
const outline = ({ x, y, width, height, title }, kind) =>
  height > 0 &&
  svg(
    "g",
    { class: `frame ${kind}` },
    svg("rect", { x, y, width, height, rx: 12 }),
    svg("text", { x: x + FRAME.margin + 2, y: y + 21 }, title),
  );

/** @param {import("./lineage.js").Lineage} groups */
function graph(groups) {
  // On a phone the source alone would fill the view, and the heading names it.
  const source = matchMedia("(width < 640px)").matches ? undefined : groups.source;
  const left = source ? SOURCE_WIDTH + COLUMN_GAP : 0;
  const isHeld = groups.held.drawn.every((it) => it.via === "held");
  const held = frame(isHeld ? t("Held directly") : t("Suspects"), groups.held, left, 0);
  const right = left + held.width + COLUMN_GAP;
  const derived = frame(t("Derived from those"), groups.derived, right, 0);
  const leads = frame(
    t("Related"),
    groups.leads,
    right,
    derived.height && derived.height + FRAME.gap,
  );
  const roots = [source ?? []]
    .flat()
    .map((name) => ({
      x: 0,
      y: Math.max(0, (held.height - NODE.height) / 2),
      width: SOURCE_WIDTH,
      height: NODE.height,
      content: h(
        "div",
        { class: "node root", title: name },
        h("small", {}, t("Source")),
        h("span", { class: "line" }, quoted(name)),
      ),
    }));

  const drawn = [...held.nodes, ...derived.nodes];
  const descent = derived.nodes.flatMap((node) => {
    const parents = drawn.filter(
      ({ record }) => record && node.record?.parents.includes(record.id),
    );
    // A parent that is not drawn is among the frame's others.
    return (parents.length ? parents : [held]).map((parent) => edge(parent, node));
  });
  const edges = [
    roots.map((root) => held.nodes.map((node) => edge(root, node))),
    descent,
    leads.height > 0 && edge(held, leads, "weak"),
  ];

  const last = derived.height || leads.height ? derived : held;
  const hasLoops = derived.nodes.some(({ record }) =>
    derived.nodes.some((it) => it.record?.parents.includes(record?.id ?? "")),
  );
  const width = last.x + last.width + (hasLoops ? COLUMN_GAP / 2 : 0);
  const height = Math.max(
    NODE.height,
    held.height,
    derived.height,
    leads.height && leads.y + leads.height,
  );
  const arrow = svg(
    "marker",
    {
      id: "arrow",
      viewBox: "0 0 8 8",
      refX: 7.5,
      refY: 4,
      markerWidth: 5,
      markerHeight: 5,
      orient: "auto",
    },
    svg("path", { d: "M0 0l8 4-8 4z" }),
  );
  return svg(
    "svg",
    { width: width + 2, height: height + 2, viewBox: `-1 -1 ${width + 2} ${height + 2}` },
    svg("defs", {}, arrow),
    outline(held, "held"),
    outline(derived, "held"),
    outline(leads, ""),
    edges,
    [...roots, ...drawn, ...leads.nodes].map(place),
  );
}

/** @param {Trace} trace */
function reach({ records, receipts, calls, rotate, unresolved }) {
  const rest = unresolved.length - UNRESOLVED_SHOWN;
  const open = [
    unresolved.slice(0, UNRESOLVED_SHOWN).map((it) => h("p", {}, it)),
    rest > 0 && t("and {n} more", { n: rest }),
  ];
  return h(
    "footer",
    { class: "stack" },
    figures([
      [t("Records reached"), records.length],
      [t("Recalls that served them"), receipts.length],
      [t("Calls allowed afterwards"), calls.length],
    ]),
    rotate.length > 0 &&
      notice(
        "bad",
        t("Credentials were touched afterwards. Rotate them. Events: {events}", {
          events: rotate.slice(0, UNRESOLVED_SHOWN).join(", "),
        }),
      ),
    unresolved.length > 0 &&
      notice("held", [h("strong", {}, t("Left for you to follow up")), open]),
  );
}

/** @param {import("./lineage.js").Lineage} lineage @param {Trace | null} trace */
export const lineageCard = (lineage, trace) =>
  card(t("Lineage"), [
    h(
      "div",
      { class: "graph", role: "group", "aria-label": t("Lineage graph"), tabindex: 0 },
      graph(lineage),
    ),
    trace && reach(trace),
  ]);
