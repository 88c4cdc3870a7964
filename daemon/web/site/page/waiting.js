import { element } from "./dom.js";
import { age, capitalised, countOf, duration, inLocalTime, number, secondsSince } from "./format.js";
import { jobCell, outsideLink, runnerLink } from "./links.js";
import { bullets, table } from "./lists.js";
import { badge, dotted, nextStep, note, small, toned } from "./parts.js";

/** @import {Job, WaitingJob} from "./types.js" */

// These pass by themselves on an ordinary day, so advice would only alarm until the job is overdue.
const passingCauses = ["all_busy", "not_scaling", "not_dispatching", "runner_free"];

/** @param {WaitingJob} job */
function holders(job) {
  const others = job.held_by_runs - job.held_by.length;
  return job.held_by.length + job.unknown_holders > 0 && element("div", "", element("b", "", "Its runners are held by:"), element("ul", "",
    ...job.held_by.map((run) => element("li", "", outsideLink(`${run.workflow ?? "A run"} in ${run.repo}`, run.url),
      `, run ${run.run_id}${run.run_id === job.run_id ? " (its own)" : ""}: ${countOf(run.runners, "runner")}`)),
    others > 0 && element("li", "", countOf(others, "other run")),
    job.unknown_holders > 0 && element("li", "", `Jobs that haven't been read yet: ${countOf(job.unknown_holders, "runner")}`)));
}

/** @param {WaitingJob} job */
export function waitingCard(job) {
  const isOverdue = job.wait_seconds >= job.queue_wait_seconds && !job.is_usual;
  const mayPass = !isOverdue && passingCauses.includes(job.cause);
  const older = job.older_jobs + job.older_rivals;
  const ahead = older === 0 ? "No job has waited longer for its runners."
    : `${number(older)} older ${older === 1 ? "job is" : "jobs are"} ahead of it, though GitHub keeps no strict order.`;
  return element("article", { "data-key": String(job.id) },
    element("h4", "", badge(isOverdue ? "critical" : mayPass ? "info" : "warning", isOverdue ? "overdue" : "waiting"), outsideLink(job.name ?? String(job.id), job.url)),
    note(...dotted(job.repo, job.workflow, job.runs_on, `last read ${age(job.seen_at)} ago`)),
    element("p", "", element("b", "", `Waiting for ${duration(job.wait_seconds)}${job.wait_seconds >= job.queue_wait_seconds ? "" : `, of ${duration(job.queue_wait_seconds)} allowed`}. `),
      `${capitalised(job.reason)}. ${ahead}`),
    ...(mayPass ? [] : bullets(`evidence ${job.id}`, job.evidence.map(inLocalTime), 3)),
    holders(job),
    !mayPass && nextStep(job.advice));
}

/** Only once it is old enough to mislead. @param {?string} seenAt */
export const readAge = (seenAt) => seenAt && secondsSince(seenAt) >= 60 && small(`last read ${age(seenAt)} ago`);

/** @param {Job} job */
const runnerCell = (job) => [runnerLink(job.runner), job.runner_is_offline && small(toned("critical", "listed as offline"))];

/** @param {import("./lists.js").Shown<Job>} jobs @param {string} heading */
export const jobTable = (jobs, heading) =>
  table(jobs, [["Job", jobCell], ["Runner", runnerCell], [heading, (job) => [age(job.since), readAge(job.seen_at)], "number"]], (job) => job.id);
