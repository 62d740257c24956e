// An incident's timeline, and the step that moves it on.

import { call } from "../app/api.js";
import { dayAndTime, when } from "../text/format.js";
import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { notice } from "../ui/blocks.js";
import { ask } from "../ui/dialog.js";
import { fill, h, quoted } from "../ui/dom.js";
import { button } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { announceChange } from "../ui/region.js";
import { nextStep, otherSteps } from "./steps.js";

const REPAIR = ["suspected", "frozen", "quarantined", "traced", "repaired", "attested", "closed"];
const MISTAKE = ["false_positive", "attested", "closed"];

/** What has happened, then what is still to come. @param {Incident} incident */
function timeline({ state, timeline: entered }) {
  const past = entered.filter(([it], at) => it !== "validating" && it !== entered[at - 1]?.[0]);
  const path = state === "false_positive" ? MISTAKE : REPAIR;
  const future = path.slice(path.indexOf(state === "validating" ? "repaired" : state) + 1);
  /** @param {string} name @param {string} [time] */
  const stop = (name, time) =>
    h(
      "li",
      { class: time && "done" },
      h("i", {}, time && icon("check")),
      h("strong", {}, word(name)),
      time && when(time, dayAndTime),
    );
  return h(
    "ol",
    { class: "timeline", "aria-label": t("Timeline") },
    past.map(([name, time]) => stop(name, time)),
    future.map((name) => stop(name)),
  );
}

/** @param {Incident} incident @param {import("./steps.js").Move} next @param {Identity} identity */
function controls(incident, next, identity) {
  const problem = h("div", { role: "alert" });
  const bar = h("div", { class: "stack" });
  /** @param {import("./steps.js").Move} move */
  async function take(move) {
    if ("ask" in move) return move.ask(incident, identity);
    if (bar.ariaBusy) return;
    bar.ariaBusy = "true";
    // After a success the bar stays busy until the page is drawn again.
    await move.run(incident).then(announceChange, (error) => {
      bar.ariaBusy = null;
      fill(problem, notice("bad", error.message, button(t("Refresh"), announceChange)));
    });
  }
  const primary = button(t(next.label), () => take(next), "primary");
  primary.dataset.place = "next";
  const others = otherSteps(incident).map((move) => button(t(move.label), () => take(move)));
  return fill(
    bar,
    h(
      "div",
      { class: "spread" },
      h("p", { class: "grows" }, t(next.help)),
      h("div", { class: "buttons" }, others, primary),
    ),
    problem,
  );
}

/** A hold on a source outlives its incident. @param {Hold} hold */
function lastingHold({ id, source }) {
  const lift = () =>
    ask({
      title: t("Lift the hold"),
      body: [
        h("p", {}, quoted(source)),
        h(
          "p",
          { class: "muted" },
          t("The hold is lifted, and agents can recall these memories again."),
        ),
      ],
      label: t("Lift the hold"),
      act: () => call("restore", { hold: id }).then(() => t("The hold is lifted.")),
    });
  return h(
    "div",
    { class: "spread" },
    h("p", { class: "grows" }, t("The source stays in quarantine, so all that it writes is held.")),
    button(t("Lift the hold"), lift),
  );
}

/** @param {Incident} incident @param {Hold | undefined} hold @param {Identity} identity */
export function progressCard(incident, hold, identity) {
  const next = nextStep(incident);
  const footer = next
    ? controls(incident, next, identity)
    : hold?.source && !hold.lifted && lastingHold(hold);
  return h(
    "section",
    { class: "card", "aria-label": t("Progress") },
    timeline(incident),
    footer && h("footer", {}, footer),
  );
}
