import { orRefusal, Refusal } from "./daemon.js";
import { byId, element } from "./dom.js";
import { capitalised, inWords } from "./format.js";
import { addressOf } from "./links.js";
import { firstOf, newestOf } from "./lists.js";
import { note, section, viewHeading } from "./parts.js";
import { asLine, incidentItem, incidentTable } from "./stories.js";

/** @import {View} from "./types.js" */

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

/** @type {View} */
export async function historyView(status, q = "") {
  const past = await orRefusal(newestOf("incidents", { q }, 25));
  const open = firstOf("open", status.incidents.filter((each) =>
    inWords([each.id, each.kind, each.cause, each.scope, each.pool, each.summary, ...each.runners].join(" ")).toLowerCase().includes(inWords(q).toLowerCase())), 10);
  const ended = past instanceof Refusal ? [note(`${capitalised(past.message)}.`)]
    : [...incidentTable({ ...past, items: past.items.map(asLine) }), past.items.length === 0 && note("None is on record.")];
  return {
    title: "Incidents",
    nodes: [
      viewHeading("Incidents", filterForm(q)),
      section("Open", open.items.length > 0 && element("div", "symptoms", element("ul", "", ...open.items.map((each) => incidentItem(each, status.incidents)))), open.more),
      section("Ended", ...ended),
    ],
  };
}
