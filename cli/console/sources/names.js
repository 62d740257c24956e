// A person or an agent is one voice whatever it cites, and is named like `agent:planner`. That is
// no record's source, so no selector or filter finds it.

import { word } from "../text/words.js";

const VOICE = /^(operator|user|agent)(?::(.*))?$/s;

/** The channel of a voice. A site, file or tool has none, whatever it calls itself. @param {SourceUse} use */
export const voiceOf = ({ source, channel }) =>
  VOICE.exec(source)?.[1] === channel ? channel : undefined;

/** @param {SourceUse} use */
export function nameOf(use) {
  if (!voiceOf(use)) return use.source;
  return [word(use.channel), VOICE.exec(use.source)?.[2]].filter(Boolean).join(" · ");
}
