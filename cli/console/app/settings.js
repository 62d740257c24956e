// Who is signed in, their preferences, and the list of shortcuts.

import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { facts } from "../ui/blocks.js";
import { openDialog } from "../ui/dialog.js";
import { h, quoted } from "../ui/dom.js";
import { button, choice } from "../ui/forms.js";
import { prefer, preference } from "./preferences.js";
import { signOut } from "./session.js";
import { SHORTCUTS } from "./shortcuts.js";

/** @param {Parameters<typeof preference>[0]} name @param {string} label @param {Record<string, string>} options */
function setting(name, label, options) {
  const control = choice(label, options, preference(name), (value) => {
    prefer(name, value);
    if (name === "language") location.reload();
  });
  return h("div", { class: "spread" }, h("span", {}, label), control);
}

/** @param {Identity} identity */
export function showSettings({ name, role, tenant, user }) {
  const shortcuts = SHORTCUTS.map(([keys, does]) => [
    h(
      "dt",
      {},
      keys.map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, t(does)),
  ]);
  openDialog(
    t("Settings"),
    h(
      "div",
      { class: "stack" },
      setting("theme", t("Theme"), { system: t("System"), light: t("Light"), dark: t("Dark") }),
      setting("language", t("Language"), { en: "English", zh: "中文" }),
      setting("shortcuts", t("Keyboard shortcuts"), { on: t("On"), off: t("Off") }),
      h("dl", { class: "facts inset" }, shortcuts),
      facts([
        [t("Signed in as"), [quoted(name), " · ", word(role)]],
        [t("Tenant"), quoted(tenant ?? "default")],
        [t("User"), quoted(user)],
      ]),
      h("div", { class: "buttons" }, button(t("Sign out"), signOut)),
    ),
  );
}
