import { actionsView } from "./page/actions.js";
import { ask, forgetAnswers, Refusal } from "./page/daemon.js";
import { docsView } from "./page/docs.js";
import { byId, element, patch } from "./page/dom.js";
import { fleetView } from "./page/fleet.js";
import { duration, setDaemonTime } from "./page/format.js";
import { historyView } from "./page/history.js";
import { incidentView } from "./page/incident.js";
import { addressOf, currentPlace, noteTitles } from "./page/links.js";
import { redrawEvent, remember } from "./page/lists.js";
import { goWhereWanted, keepKeyForChanges, loginNotice } from "./page/login.js";
import { drawPlots } from "./page/plots.js";
import { poolView } from "./page/pool.js";
import { reportView } from "./page/report.js";
import { runnerView } from "./page/runner.js";
import { searchView } from "./page/search.js";
import { silencesView } from "./page/silences.js";
import { headlineOf } from "./page/headline.js";

/** @import {Status, View} from "./page/types.js" */

const refreshMs = 5000;
/** @type {Map<string, View>} */
const views = new Map(Object.entries({
  "": fleetView, incident: incidentView, pool: poolView, runner: runnerView, search: searchView, history: historyView,
  report: reportView, silences: silencesView, actions: actionsView, docs: docsView,
}));

/** @type {?Status} */
let status = null;
let answeredAt = 0;
let drawings = 0;
let viewTitle = "";
/** @type {?string} */
let shownAddress = null;

function showTitle() {
  document.title = [viewTitle, byId("headline").textContent, "runnerwatch"].filter(Boolean).join(" · ");
}

/** @param {{tone: string, headline: string, line: string}} summary */
function showHeadline({ tone, headline, line }) {
  byId("verdict").className = tone;
  patch(byId("headline"), [headline]);
  patch(byId("freshness"), [line]);
  showTitle();
}

function askToLogIn() {
  status = null;
  shownAddress = null;
  viewTitle = "";
  showHeadline({ tone: "unknown", headline: "Log in to see the fleet", line: "It shows the names of private repositories." });
  patch(byId("view"), [loginNotice()]);
  byId("view").removeAttribute("aria-busy");
  return false;
}

async function readStatus() {
  try {
    status = /** @type {Status} */ (await ask("api/v1/status?brief=1"));
    if (answeredAt === 0) goWhereWanted();
    answeredAt = Date.now();
    setDaemonTime(status.now);
    noteTitles(status.pools);
    showHeadline(headlineOf(status));
    document.body.classList.toggle("blind", !status.can_see);
    document.body.classList.remove("stale");
    return true;
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return askToLogIn();
    const age = status ? ` What is shown is ${duration((Date.now() - answeredAt) / 1000)} old.` : "";
    showHeadline({ tone: "unknown", headline: "Lost the daemon", line: `It doesn't answer, so nothing may be watching the fleet.${age}` });
    document.body.classList.add("stale");
    return false;
  }
}

/** @param {Status} known @returns {Promise<Awaited<ReturnType<View>> | null>} Null to keep what is shown. */
async function contents(known) {
  const [name, ...parts] = currentPlace();
  try {
    const view = views.get(name);
    if (!view) throw new Refusal("the page has no such view");
    return await view(known, ...parts);
  } catch (error) {
    // What has been typed must outlast one failed refresh.
    if (location.hash === shownAddress && byId("view").querySelector("form")) return null;
    const why = error instanceof Refusal ? error.message : "the daemon gave no usable answer";
    return { title: "Nothing to show", nodes: [element("p", "notice unknown", `Nothing to show: ${why}.`)] };
  }
}

async function drawView() {
  if (!status) return;
  const [drawing, address] = [++drawings, location.hash];
  const drawn = await contents(status);
  if (!drawn || drawing !== drawings || address !== location.hash) return;
  const { title, nodes, anchor } = drawn;
  const place = byId("view");
  const isNew = address !== shownAddress;
  if (isNew) place.replaceChildren();
  patch(place, nodes);
  place.removeAttribute("aria-busy");
  drawPlots();
  viewTitle = title;
  showTitle();
  if (isNew && shownAddress !== null) place.focus({ preventScroll: true });
  if (isNew && history.state?.scrolledTo) scrollTo(0, history.state.scrolledTo);
  else if (isNew) document.getElementById(anchor ?? "")?.scrollIntoView();
  shownAddress = address;
}

function enterView() {
  const [name, query] = currentPlace();
  document.body.classList.toggle("home", name === "");
  for (const link of document.querySelectorAll("header nav a")) {
    if (link.getAttribute("href") === addressOf(name)) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  /** @type {HTMLInputElement} */ (byId("query")).value = name === "search" ? query ?? "" : "";
  byId("view").replaceChildren(element("p", "faint", "Asking the daemon…"));
  byId("view").setAttribute("aria-busy", "true");
  if (shownAddress !== null) shownAddress = "left";
  scrollTo(0, 0);
  if (status) drawView();
  else refresh();
}

let isDrawing = false;

// A slow view must not hold back the headline.
async function refresh() {
  if (!(await readStatus()) || isDrawing || (document.hidden && shownAddress !== null)) return;
  isDrawing = true;
  drawView().finally(() => (isDrawing = false));
}

async function keepFresh() {
  await refresh();
  setTimeout(keepFresh, refreshMs);
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  forgetAnswers();
  const address = addressOf("search", /** @type {HTMLInputElement} */ (byId("query")).value.trim());
  if (address === location.hash) enterView();
  else location.hash = address;
});
byId("zone").textContent = `Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`;
history.scrollRestoration = "manual";
document.addEventListener("click", () => remember("scrolledTo", scrollY), { capture: true });
addEventListener("hashchange", enterView);
addEventListener(redrawEvent, drawView);
document.addEventListener("visibilitychange", refresh);
if (location.pathname.endsWith("/runbook.md")) {
  location.replace("./" + addressOf("docs", "runbook", location.hash.slice(1)));
} else {
  keepKeyForChanges();
  enterView();
  keepFresh();
}
