// Line icons on a grid of 20.

import { svg } from "./dom.js";

const PATHS = {
  memories: "M10 3 3 6.5l7 3.5 7-3.5zM3 10l7 3.5 7-3.5M3 13.5 10 17l7-3.5",
  recall: "M9 3.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM13 13l4 4",
  review: "M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4",
  sources: "M4 16v-5M8 16V4M12 16V8M16 16v-3",
  incidents: "M5 17V3M5 4h11l-2.5 3.5L16 11H5",
  audit: "M5 3h10v14H5zM8 7h4M8 10h4M8 13h2",
  settings:
    "M3 6h8M15 6h2M3 14h2M9 14h8M13 4a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM7 12a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  warning: "M10 3 2.5 16.5h15zM10 8.5v3.5M10 14.2v.1",
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  close: "M5 5l10 10M15 5 5 15",
  back: "M12 5l-5 5 5 5",
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
