// Numbers and times, in the reader's language and time zone.

import { h } from "../ui/dom.js";
import { locale, t } from "./language.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const number = new Intl.NumberFormat(locale).format;
export const percent = new Intl.NumberFormat(locale, { style: "percent" }).format;
const relative = new Intl.RelativeTimeFormat(locale);

/** @param {Intl.DateTimeFormatOptions} options */
function timeFormat(options) {
  const { format } = new Intl.DateTimeFormat(locale, { hourCycle: "h23", ...options });
  return (/** @type {string} */ time) => format(new Date(time));
}

export const fullTime = timeFormat({ dateStyle: "medium", timeStyle: "medium" });
export const dayAndTime = timeFormat({
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});

const date = timeFormat({ dateStyle: "medium" });

/** The shortest that tells apart times which lie `step` milliseconds apart. @param {number} step */
export function timeFormatFor(step) {
  if (step >= DAY) return timeFormat({ month: "short", day: "numeric" });
  if (step >= 3 * HOUR) return dayAndTime;
  if (step >= MINUTE) return timeFormat({ timeStyle: "short" });
  const fractionalSecondDigits = step < SECOND ? 2 : undefined;
  return timeFormat({
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    fractionalSecondDigits,
  });
}

/** @param {string} time */
function age(time) {
  const past = Date.now() - Date.parse(time);
  if (Math.abs(past) < MINUTE) return t("just now");
  if (!(past > 0 && past < 30 * DAY)) return date(time);
  if (past < HOUR) return relative.format(-Math.floor(past / MINUTE), "minute");
  if (past < DAY) return relative.format(-Math.floor(past / HOUR), "hour");
  return relative.format(-Math.floor(past / DAY), "day");
}

/** @param {string} time @param {(time: string) => string} [format] */
export function when(time, format = age) {
  // The engine's years before 0 are not JavaScript's.
  if (Number.isNaN(Date.parse(time))) return h("span", {}, time);
  return h("time", { datetime: time, title: fullTime(time) }, format(time));
}
