import { serviceOf } from "./actions.js";
import { outcomeNotice } from "./changes.js";
import { ask, orRefusal, Refusal, route } from "./daemon.js";
import { element } from "./dom.js";
import { age, capitalised, duration, inWords, time } from "./format.js";
import { healthCell, healthFacts, healthTable, healthTone } from "./health.js";
import { jobCell, outsideLink, poolLink, runnerLink, verdictLink } from "./links.js";
import { newestOf, table } from "./lists.js";
import { dotted, note, section, small, tiles, toned, viewHeading } from "./parts.js";
import { standingOf } from "./sources.js";
import { asLine, incidentTable, storyCards } from "./stories.js";
import { readAge } from "./waiting.js";

/** @import {PastJob, Runner, Status, View} from "./types.js" */
/** @template T @typedef {import("./lists.js").Shown<T>} Shown */

/** @param {Shown<Runner>} runners */
export function runnerTable(runners) {
  return table(runners, [
    ["Runner", (runner) => [runnerLink(runner.name), small(runner.pool_title)]],
    ["State", (runner) => [element("span", `key ${runner.state}`, runner.state), small(runner.drained ? "out of service" : `for ${age(runner.since)}`)]],
    ["Health", healthCell],
    ["Version", (runner) => runner.version ?? "unknown"],
    ["Job", (runner) => (runner.job ? [...jobCell(runner.job), readAge(runner.job_seen_at)] : null)],
  ], (runner) => `${runner.list} ${runner.name}`);
}

/** @param {PastJob} job */
function resultOf(job) {
  if (job.conclusion === "success") return toned("good", "passed");
  return [toned(job.conclusion === "failure" && "critical", job.conclusion === "failure" ? "failed" : inWords(job.conclusion)),
    small(verdictLink(job, job.cause && !["unknown", "unknown_error", "job_failed"].includes(job.cause) ? inWords(job.cause) : "why?"))];
}

/** @param {Shown<PastJob> | Refusal} jobs */
export function pastJobTable(jobs) {
  if (jobs instanceof Refusal) return [note(`${capitalised(jobs.message)}.`)];
  return table(jobs, [
    ["Job", jobCell],
    ["Result", resultOf],
    ["Ended", (job) => time(job.ended_ms)],
    ["Took", (job) => duration(job.started_ms === null ? null : (job.ended_ms - job.started_ms) / 1000), "number"],
  ], (job) => job.id);
}

/** @param {Runner} runner @param {Status} status */
function runnerTiles(runner, status) {
  const { text, isBehind } = standingOf(runner.version, status);
  const { job } = runner;
  return tiles(
    ["State", capitalised(runner.state), `for ${age(runner.since)}; listed ${age(runner.seen_at)} ago`, runner.state === "offline" && !runner.drained ? "critical" : ""],
    ["Health", capitalised(runner.health?.state ?? "unknown"), healthFacts(runner.health), healthTone(runner.health)],
    ["Version", runner.version ?? "Unknown", text, isBehind ? "warning" : ""],
    ["Job", job ? outsideLink(job.name ?? String(job.id), job.url) : runner.state === "busy" ? "Not seen" : "None",
      job && `${job.repo}; last read ${age(runner.job_seen_at ?? runner.seen_at)} ago`]);
}

/** @param {Runner} runner */
const runnerFacts = (runner) => dotted(poolLink(runner.scope, runner.pool), runner.list, runner.ephemeral ? "ephemeral" : "static", runner.labels.join(", "));

/** @type {View} */
export async function runnerView(status, asked = "") {
  if (!asked) throw new Refusal("the runner's name is missing");
  /** @type {{runners: Runner[]}} */
  const { runners } = await ask(route("runners", { name: asked }));
  const runner = runners[0]?.name ?? asked;
  const [open, jobs, failures, past] = await Promise.all([
    ask(route("incidents", { runner })),
    orRefusal(newestOf("jobs", { runner }, 10)),
    orRefusal(newestOf("jobs", { runner, conclusion: "failure" }, 5)),
    orRefusal(newestOf("incidents", { runner }, 5)),
  ]);
  const ids = open.incidents.map((/** @type {{id: string}} */ incident) => incident.id);
  return {
    title: runner,
    nodes: [
      viewHeading(runner, null, ...(runners[0] ? runnerFacts(runners[0]) : ["No runner of this name is listed now."])),
      ...runners.flatMap((each, index) => [
        index > 0 && note("Another has the same name: ", ...runnerFacts(each)),
        each.read_error && element("p", "notice unknown", `This may be out of date, for its list can't be read: ${each.read_error}`),
        runnerTiles(each, status), each.drained && serviceOf(each, status)]),
      ...storyCards(status.incidents.filter((incident) => ids.includes(incident.id))),
      section("Beside its peers, in the last week", ...healthTable(runners[0]?.health ?? null, "peer")),
      section("Recent jobs", ...pastJobTable(jobs)) || note("No job of it is on record."),
      !(failures instanceof Refusal) && section("Recent failures", ...pastJobTable(failures)),
      !(past instanceof Refusal) && section("Past incidents", ...incidentTable({ ...past, items: past.items.map(asLine) })),
      runners.length === 1 && !runners[0].drained && !runners[0].ephemeral && serviceOf(runners[0], status),
      runners.length > 1 && note("To drain one of them: ", element("code", "", `runnerwatch drain ${runners[0].list}/NAME --reason WHY`)),
      outcomeNotice(),
    ],
  };
}
