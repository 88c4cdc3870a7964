import { actionButton } from "./actions.js";
import { outcomeNotice } from "./changes.js";
import { ask, orRefusal, Refusal } from "./daemon.js";
import { docEntry } from "./docs.js";
import { element } from "./dom.js";
import { age, capitalised, countOf, duration, inLocalTime, inWords, secondsSince, time } from "./format.js";
import { jobCell, linkTo, poolLink, runnerLink, verdictLink } from "./links.js";
import { bullets, firstOf, newestOf, table } from "./lists.js";
import { dotted, nextStep, note, pair, section, small, toned } from "./parts.js";
import { ackButton, peopleOf } from "./people.js";
import { silenceNotes } from "./silences.js";
import { asLine, incidentItem, incidentTable, outsideLinks, stateBadge, statement, toneOf } from "./stories.js";

/** @import {Child, Incident, Status, TimelineEntry, View, WholeIncident} from "./types.js" */

/** @type {Record<string, string>} */
const messages = { firing: "First message", updated: "Update", reminder: "Reminder", resolved: "Its end" };
/** @type {Record<string, string>} */
const steps = { opened: "Opened", returned: "Seen again", cause: "Its cause", grew: "Grew", shrank: "Shrank", silenced: "Silenced", acknowledged: "Acknowledged", ended: "Ended" };

/** @param {WholeIncident} incident @param {Status} status @returns {Child[]} */
function timing(incident, status) {
  const isPool = status.pools.some((pool) => pool.scope === incident.scope && pool.name === incident.pool);
  const length = secondsSince(incident.since) - (incident.clear_since ? secondsSince(incident.clear_since) : 0);
  return dotted(capitalised(inWords(incident.kind)), incident.cause && inWords(incident.cause), incident.scope,
    incident.pool && (isPool ? poolLink(incident.scope, incident.pool) : incident.pool),
    element("span", "", "from ", time(incident.since), `, for ${incident.ended_unseen ? "at least " : ""}${duration(length)}`), incident.silenced && "silenced", ...peopleOf(incident));
}

/** @param {WholeIncident} incident @param {Status} status @param {Incident | Refusal | null} cause */
function card(incident, status, cause) {
  const isActive = incident.state === "active";
  const hasKin = status.incidents.some((each) => each.story === incident.story && each.id !== incident.id);
  // The machines' causes have a table of their own.
  const inTable = new Set(incident.host_causes.map((each) => `${each.runner}: ${each.cause}. ${each.detail}`));
  const evidence = incident.evidence.filter((line) => !inTable.has(line));
  return element("article", { class: toneOf(incident), "data-key": "card" },
    note(stateBadge(incident), ...timing(incident, status)),
    element("h2", "", incident.state === "ended" ? `Ended: ${incident.title || inWords(incident.kind)}` : statement(incident)),
    incident.state === "ended" && element("p", "", inLocalTime(incident.outcome ?? capitalised(inWords(incident.resolution ?? "")))),
    incident.state === "clearing" && element("p", "", `It has been clear for ${age(incident.clear_since ?? incident.since)}, and ends if it stays so.`),
    !isActive && element("p", "", element("b", "", incident.state === "ended" ? `At its worst (${incident.severity}): ` : "When last seen: "), inLocalTime(incident.summary)),
    isActive && incident.impact && element("p", "", inLocalTime(incident.impact)),
    cause && !(cause instanceof Refusal) && element("p", "", element("b", "", "Caused by: "), linkTo(cause.title, "incident", cause.id)),
    !isActive && evidence.length > 0 && note("What was seen then:"),
    ...bullets("evidence", evidence.map(inLocalTime), 4),
    incident.actions_taken && element("p", "", element("b", "", "Actions: "), incident.actions_taken),
    isActive && nextStep(incident.advice),
    element("p", "line", isActive && ackButton(incident), ...outsideLinks(incident), incident.state !== "ended" && linkTo("Silence", "silences", ...(hasKin ? ["story", incident.story] : ["incident", incident.id]))));
}

/** @param {WholeIncident} incident */
function timelineSection(incident) {
  const { items, more } = firstOf("timeline", incident.timeline.filter((line) => !line.receiver).reverse(), 12);
  const tone = (/** @type {TimelineEntry} */ line) => (["clearing", "ended", "shrank"].includes(line.kind) ? "idle" : "busy");
  return section("Timeline", element("ol", "timeline", ...items.map((line) => element("li", tone(line),
    small(...dotted(time(line.at), steps[line.kind])), inLocalTime(line.text)))), more);
}

/** @param {WholeIncident} incident @param {Status} status */
function toldSection(incident, status) {
  const told = incident.timeline.filter((line) => line.receiver).reverse();
  const unreached = incident.state === "ended" ? [] : status.receivers.filter((each) => each.error && each.pending > 0);
  return section("Who was told",
    ...table(firstOf("told", told, 8), [
      ["Receiver", (line) => [line.receiver, small(time(line.at))]],
      ["Message", (line) => [toned(line.kind === "not_told" && "critical", messages[line.text] + (line.kind === "not_told" ? ": refused" : "")),
        line.of_story && small("about its whole story")]],
    ], (line) => `${line.at} ${line.receiver}`),
    told.length === 0 && note(incident.silenced ? "Nobody: it is silenced." : "No message about it is on record."),
    ...unreached.map((each) => element("p", "", toned("critical", `${each.name} can't be reached: ${each.error}`))));
}

/** @param {WholeIncident} incident */
function runnerSection(incident) {
  const causes = new Map(incident.host_causes.map((each) => [each.runner, each]));
  const names = [...incident.runners].sort((a, b) => Number(causes.has(b)) - Number(causes.has(a)));
  const shown = firstOf("runners", names, causes.size > 0 ? 10 : 30);
  if (causes.size === 0) return section("Runners", names.length > 0 && element("p", "line", ...shown.items.map(runnerLink)), shown.more);
  return section("Runners, and what their machines show", ...table(shown, [
    ["Runner", runnerLink],
    ["Cause", (name) => (causes.has(name) ? linkTo(inWords(causes.get(name)?.cause ?? ""), "docs", "runbook", "why-a-runner-stopped") : "no evidence")],
    ["Seen", (name) => inLocalTime(causes.get(name)?.detail ?? "")],
  ], (name) => name));
}

/** @param {WholeIncident} incident @param {Status} status */
function jobSection(incident, status) {
  const failed = new Set(incident.failed_job_ids);
  return section("Jobs",
    ...table(firstOf("jobs", incident.jobs, 10), [
      ["Job", jobCell],
      ["Runner", (job) => runnerLink(job.runner)],
      ["Verdict", (job) => verdictLink(job, failed.has(job.id) ? "Failed: why?" : "Look it up")],
    ], (job) => job.id),
    failed.size > 0 && element("p", "", `${countOf(failed.size, "job")} failed. To re-run what was lost: `,
      element("code", "", `runnerwatch lost-jobs --incident ${incident.id} --commands`)),
    failed.size > 0 && status.may.rerun && element("p", "line", actionButton("Re-run what was lost", { action: "rerun", story: incident.story })));
}

/** @param {WholeIncident} incident @param {Status} status */
async function storySection(incident, status) {
  const open = firstOf("story", status.incidents.filter((each) => each.story === incident.story && each.id !== incident.id), 6);
  const past = await orRefusal(newestOf("incidents", { story: incident.story }, 6));
  const ended = past instanceof Refusal ? [] : incidentTable({ ...past, items: past.items.filter((each) => each.id !== incident.id).map(asLine) });
  return section("In the same story",
    open.items.length > 0 && element("div", "symptoms", element("ul", "", ...open.items.map((each) => incidentItem(each, status.incidents))), open.more),
    ...ended);
}

/** @type {View} */
export async function incidentView(status, id = "") {
  /** @type {WholeIncident} */
  const incident = await ask(`api/v1/incidents/${encodeURIComponent(id)}`);
  const [silences, cause, story, runbook] = await Promise.all([
    incident.silenced ? silenceNotes(incident.id) : [],
    incident.caused_by ? status.incidents.find((each) => each.id === incident.caused_by) ?? orRefusal(ask(`api/v1/incidents/${incident.caused_by}`)) : null,
    storySection(incident, status),
    docEntry("runbook", incident.kind),
  ]);
  return {
    title: capitalised(incident.title || inWords(incident.kind)),
    nodes: [card(incident, status, cause), ...silences, story, runnerSection(incident), pair(timelineSection(incident), toldSection(incident, status)),
      jobSection(incident, status), section("From the runbook", runbook), outcomeNotice()],
  };
}
