// The interface's phrases. Each is a key of the Chinese table, so the type checker finds any that
// lacks a translation.

import { preference } from "../app/preferences.js";
import { CHINESE } from "./chinese.js";

const isChinese = preference("language") === "zh";
const english = navigator.language.startsWith("en") ? navigator.language.split("@")[0] : "en";
export const locale = isChinese ? "zh-Hans" : english;

/** @param {Phrase} phrase @param {Record<string, string | number>} [values] For its `{names}`. */
export function t(phrase, values = {}) {
  const pattern = isChinese ? CHINESE[phrase] : phrase;
  return pattern.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale));
}

/** @param {number} n @param {Phrase} one @param {Phrase} many */
export const counted = (n, one, many) => t(n === 1 ? one : many, { n });

/** @param {number} n */
export const memories = (n) => counted(n, "{n} memory", "{n} memories");

/** Memories, and what sessions read. @param {number} n */
export const recordCount = (n) => counted(n, "{n} record", "{n} records");
