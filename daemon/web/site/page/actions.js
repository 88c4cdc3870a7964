import { change, outcomeNotice } from "./changes.js";
import { byId, element } from "./dom.js";
import { age, capitalised, countOf, inWords, time } from "./format.js";
import { outsideLink, runnerLink } from "./links.js";
import { firstOf, pagesOf, table } from "./lists.js";
import { dotted, note, notice, section, small, toned, viewHeading } from "./parts.js";

/** @import {Action, Child, Drain, Runner, Status, View} from "./types.js" */

/** @type {Record<string, string>} */
const tones = { done: "good", failed: "critical", refused: "warning", unknown: "warning" };

/** @param {Record<string, string | null>} request */
function askFor(request) {
  change("POST", "api/v1/actions", request, (/** @type {{actions: Action[]}} */ { actions }) => {
    if (actions.length === 0) return "there is nothing to do";
    return actions.length === 1 && actions[0].is_over ? actions[0].detail.replace(/\.$/, "") : "it is under way; Actions shows how it ends";
  });
}

/** @param {string} text @param {Record<string, string>} request */
export const actionButton = (text, request) => element("button", { type: "button", onclick: () => askFor(request) }, text);

/** @param {Drain} drain @returns {Child[]} */
const drainFacts = (drain) => dotted(`by ${drain.by}`, `for ${age(drain.since)}`, drain.until && element("span", "", "until ", time(drain.until)));

/** @param {Drain[]} drained */
export const drainedSection = (drained) => section("Out of service", ...table(firstOf("drained", drained, 10), [
  ["Runner", (drain) => runnerLink(drain.runner)],
  ["Why", (drain) => [drain.reason, small(...drainFacts(drain))]],
  ["Action", (drain) => actionButton("Return", { action: "undrain", runner: drain.runner })],
], (drain) => drain.runner));

/** @param {Runner} runner @param {Status} status */
export function serviceOf({ name, drained }, status) {
  if (drained) {
    return notice("warning", element("b", "", "Out of service: "), drained.reason, small(...drainFacts(drained)),
      actionButton("Return it to service", { action: "undrain", runner: name }));
  }
  const typed = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id)).value.trim() || null;
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    askFor({ action: "drain", runner: name, reason: typed("drain-reason"), for: typed("drain-for") });
  };
  return section("Take it out of service", element("form", { class: "stack", onsubmit },
    element("div", "fields", element("label", "", "Reason", element("input", { id: "drain-reason", required: "", autocomplete: "off" })),
      element("label", "", "For how long (if not until it is returned)", element("input", { id: "drain-for", placeholder: "such as 2h" }))),
    element("p", "line", element("button", "", "Drain"),
      status.may.drain ? "It gets no more jobs, and raises nothing." : "It then raises nothing. Stop its service, or GitHub still gives it jobs.")));
}

/** @param {Action} action */
const targetOf = (action) => (action.target.includes("://") ? outsideLink(action.target.replace(/^.*?\/\/[^/]+\//, ""), action.target) : runnerLink(action.target));

/** @type {View} */
export async function actionsView(status) {
  const ledger = await pagesOf("actions", {}, 25);
  const allowed = ["rerun", "comment", "drain", "prune"].filter((kind) => status.may[kind]);
  /** @type {{url: string, jobs: number, since: string, waits_for: string}[]} */
  const waiting = ledger.page.waiting;
  return {
    title: "Actions",
    nodes: [
      viewHeading("Actions", status.may.prune && actionButton("Prune now", { action: "prune" }),
        allowed.length === 0 ? "Nothing is written to GitHub." : `Allowed${status.may.dry_run ? ", as a dry run" : ""}: ${allowed.join(", ")}.`),
      drainedSection(status.drained),
      section(`${countOf(ledger.page.waiting_runs, "run")} to be re-run`, ...table(firstOf("waiting", waiting, 10), [
        ["Run", (run) => [outsideLink(run.url.replace(/^.*?\/\/[^/]+\//, ""), run.url), small(`${countOf(run.jobs, "job")}, lost ${age(run.since)} ago`)]],
        ["Waits for", (run) => run.waits_for],
        ["Action", (run) => actionButton("Re-run now", { action: "rerun", url: run.url })],
      ], (run) => run.url)),
      section("The ledger", ...table(ledger, [
        ["Action", (/** @type {Action} */ action) => [`${capitalised(action.action)} `, targetOf(action), small(`By ${action.by}: ${action.reason}`)]],
        ["Outcome", (action) => [toned(tones[action.outcome], action.is_over ? inWords(action.outcome) : "under way"), small(action.detail)]],
        ["Asked", (action) => time(action.at)],
      ], (action) => action.id), ledger.items.length === 0 && note("No action is on record.")),
      outcomeNotice(),
    ],
  };
}
