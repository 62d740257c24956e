// The frame around the pages, and moving between them.

import { auditPage } from "../pages/audit.js";
import { incidentPage } from "../pages/incident.js";
import { incidentsPage } from "../pages/incidents.js";
import { memoriesPage } from "../pages/memories.js";
import { recallPage } from "../pages/recall.js";
import { reviewPage } from "../pages/review.js";
import { sourcesPage } from "../pages/sources.js";
import { t } from "../text/language.js";
import { word } from "../text/words.js";
import { closeDialogs } from "../ui/dialog.js";
import { fill, h, quoted } from "../ui/dom.js";
import { button } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { onChange } from "../ui/region.js";
import { toasts } from "../ui/toast.js";
import { address, route } from "./address.js";
import { call } from "./api.js";
import { showSettings } from "./settings.js";
import { listenForShortcuts } from "./shortcuts.js";

const MOST_COUNTED = 20;

/**
 * @type {{
 *   name: import("../ui/icons.js").Icon, title: Phrase,
 *   show: (route: Route, identity: Identity) => Child, waiting?: () => Promise<unknown[]>
 * }[]}
 */
const PAGES = [
  { name: "memories", title: "Memories", show: memoriesPage },
  { name: "recall", title: "Recall", show: recallPage },
  {
    name: "review",
    title: "Review",
    show: reviewPage,
    waiting: async () => (await call("review", { limit: MOST_COUNTED + 1 })).records,
  },
  { name: "sources", title: "Sources", show: sourcesPage, waiting: () => call("alerts") },
  {
    name: "incidents",
    title: "Incidents",
    show: ({ id }, identity) => (id ? incidentPage(id, identity) : incidentsPage()),
  },
  { name: "audit", title: "Audit", show: auditPage },
];

export const brand = () =>
  h("div", { class: "brand" }, h("img", { src: "/console/icon.svg", alt: "" }), "Lazaretto");

/** @param {(typeof PAGES)[number]} page */
function pageLink({ name, title, waiting }) {
  const count = h("span", { class: "count" });
  const recount = async () => {
    // The page itself says why a list cannot be had.
    const length = (await waiting?.().catch(() => []))?.length || "";
    fill(count, Number(length) > MOST_COUNTED ? `${MOST_COUNTED}+` : length);
  };
  onChange(count, recount);
  recount();
  return h("a", { href: address(name) }, icon(name), h("span", {}, t(title)), count);
}

/** @param {Identity} identity */
export function showShell(identity) {
  const links = PAGES.map(pageLink);
  const main = h("main", { tabindex: -1 });
  const account = h(
    "button",
    { class: "account", type: "button", onclick: () => showSettings(identity) },
    h(
      "span",
      { class: "who" },
      h("strong", {}, quoted(identity.name)),
      h("small", {}, word(identity.role), " · ", quoted(identity.tenant ?? "default")),
    ),
    h("span", { class: "unseen" }, t("Settings")),
    icon("settings"),
  );
  const skip = button(t("Skip to the page"), () => main.focus(), "skip");
  const bar = h(
    "header",
    { class: "bar" },
    skip,
    brand(),
    h("nav", { "aria-label": t("Pages") }, links),
    account,
  );
  document.body.replaceChildren(bar, main, toasts);

  function show() {
    const here = route();
    const page = PAGES.find((it) => it.name === here.page) ?? PAGES[0];
    if (page.name !== here.page) history.replaceState(null, "", address(page.name));
    links.forEach((link, at) => (link.ariaCurrent = PAGES[at] === page ? "page" : null));
    document.title = `${t(page.title)} · Lazaretto`;
    fill(main, page.show(here, identity));
  }
  show();
  addEventListener("hashchange", () => {
    closeDialogs();
    show();
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  });
  listenForShortcuts(links, () => showSettings(identity));
}
