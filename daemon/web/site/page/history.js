import { ask, orRefusal, Refusal } from "./daemon.js";
import { byId, element } from "./dom.js";
import { capitalised, inWords, localTime } from "./format.js";
import { addressOf } from "./links.js";
import { bullets, firstOf, newestOf } from "./lists.js";
import { note, section, viewHeading } from "./parts.js";
import { asLine, incidentItem, incidentTable } from "./stories.js";

/** @import {Gap, View} from "./types.js" */

/** @param {string} q */
function filterForm(q) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    location.hash = addressOf("history", /** @type {HTMLInputElement} */ (byId("filter")).value.trim());
  };
  return element("form", { class: "line", onsubmit },
    element("input", { id: "filter", type: "search", value: q, "aria-label": "Filter the incidents", placeholder: "Pool, runner, kind, cause or id" }),
    element("button", "", "Filter"));
}

/** @param {{story: string}} incident @param {number} index @param {{story: string}[]} all */
const isFirstOfItsStory = (incident, index, all) => all.findIndex((other) => other.story === incident.story) === index;

/** @param {Gap[]} gaps */
function unwatchedNotice(gaps) {
  const lines = gaps.filter((gap) => !gap.watched).reverse()
    .map((gap) => `From ${localTime(gap.from)} to ${localTime(gap.to)} in ${gap.scopes.slice(0, 3).join(", ")}`);
  return lines.length > 0 && element("div", "notice unknown", element("b", "", "Nothing was watched, so no incident is on record"),
    ...bullets("gaps", lines, 3));
}

/** @type {View} */
export async function historyView(status, q = "") {
  const [past, whole] = await Promise.all([
    orRefusal(newestOf("incidents", q ? { q } : { leads: "1" }, 25)),
    // The status has only the first few of each incident's runners.
    q ? ask("api/v1/incidents") : status,
  ]);
  const runnersOf = (/** @type {string} */ id) => whole.incidents.find((/** @type {{id: string}} */ each) => each.id === id)?.runners ?? [];
  const open = firstOf("open", status.incidents.filter((each) =>
    inWords([each.id, each.kind, each.cause, each.scope, each.pool, each.title, each.summary, ...runnersOf(each.id)].join(" "))
      .toLowerCase().includes(inWords(q).toLowerCase())), 10);
  const ended = past instanceof Refusal ? [note(`${capitalised(past.message)}.`)] : [
    unwatchedNotice(past.page.gaps),
    ...incidentTable({ ...past, items: past.items.filter(isFirstOfItsStory).map(asLine) }),
    past.items.length === 0 && note("None is on record.")];
  return {
    title: "Incidents",
    nodes: [
      viewHeading("Incidents", filterForm(q)),
      section("Open", open.items.length > 0 && element("div", "symptoms", element("ul", "", ...open.items.map((each) => incidentItem(each, status.incidents)))), open.more),
      section("Ended", ...ended),
    ],
  };
}
