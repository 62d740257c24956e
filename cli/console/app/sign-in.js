// The form for a reader who has no usable token.

import { t } from "../text/language.js";
import { actionForm, field } from "../ui/forms.js";
import { h } from "../ui/dom.js";
import { identify } from "./api.js";
import { keepToken } from "./session.js";
import { brand, showShell } from "./shell.js";

/** @param {Error} [problem] Why the token at hand was no use. */
export function showSignIn(problem) {
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  const form = actionForm({
    body: field(t("Token"), input),
    label: t("Sign in"),
    problem: problem?.message,
    async act(values) {
      const bearer = values.token.trim();
      const identity = await identify(bearer);
      keepToken(bearer);
      showShell(identity);
    },
  });
  const help = t("Open the link that lazaretto serve printed, or paste a reviewer's token.");
  document.body.replaceChildren(
    h(
      "main",
      { class: "sign-in" },
      h(
        "div",
        { class: "card padded stack" },
        brand(),
        h("h1", {}, t("Sign in")),
        h("p", { class: "muted" }, help),
        form,
      ),
    ),
  );
  input.focus();
}
