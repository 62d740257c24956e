// Builds elements. Every string becomes a text node, so nothing stored is ever read as markup.

/** Characters that reorder or hide text. Joiners and single variation selectors spell real words. */
const UNSEEN = /(?:(?![\t\n\r\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]){1,4096}|\p{VS}{2,4096}/gu;

/** Names what would otherwise act unseen. @param {string} text */
const legible = (text) =>
  text.replace(UNSEEN, (run) => {
    const [first, ...rest] = run;
    const code = first.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `‹U+${code}${rest.length ? ` +${rest.length}` : ""}›`;
  });

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [legible(String(child))] : [];
}

/** @template {Element} E @param {E} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, legible(String(value)));
  }
  return fill(element, children);
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {...Child} children */
export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

/** @template {keyof SVGElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {...Child} children */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Han characters take their shapes from the language. @param {string} text */
function languageOf(text) {
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text)) return "ja";
  if (/\p{sc=Hangul}/u.test(text)) return "ko";
  return /\p{sc=Han}/u.test(text) ? "zh" : null;
}

/**
 * Someone else's text, whose direction cannot spill into what surrounds it.
 * @param {string | null | undefined} text
 * @param {number} [longest]
 */
export function quoted(text, longest = 600) {
  if (!text) return null;
  const cut = text.length > longest ? `${text.slice(0, longest).replace(/\p{Cs}$/u, "")}…` : text;
  return h("bdi", { lang: languageOf(cut) }, cut);
}

/** Files of one folder differ only at the end of their paths, which a narrow place would cut off. @param {string} source @param {number} longest */
export function quotedSource(source, longest) {
  const name = /^(?:\/|[A-Z]:\\).*[/\\](.+)$/s.exec(source)?.[1];
  const shown = quoted(name ? `…/${name}` : source, longest);
  shown?.setAttribute("title", source);
  return shown;
}
