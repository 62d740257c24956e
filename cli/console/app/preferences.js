// What this browser remembers of its reader's choices.

const DEFAULTS = {
  language: navigator.language.startsWith("zh") ? "zh" : "en",
  theme: "system",
  shortcuts: "on",
};

/** @param {keyof typeof DEFAULTS} name */
export const preference = (name) => localStorage.getItem(`lazaretto.${name}`) ?? DEFAULTS[name];

/** @param {keyof typeof DEFAULTS} name @param {string} value */
export function prefer(name, value) {
  localStorage.setItem(`lazaretto.${name}`, value);
  applyPreferences();
}

export function applyPreferences() {
  document.documentElement.dataset.theme = preference("theme");
  document.documentElement.lang = preference("language") === "zh" ? "zh-Hans" : "en";
}
