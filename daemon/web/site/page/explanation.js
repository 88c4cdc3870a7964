import { actionButton } from "./actions.js";
import { outcomeNotice } from "./changes.js";
import { askSeldom, route } from "./daemon.js";
import { element } from "./dom.js";
import { age, capitalised, inLocalTime, inWords } from "./format.js";
import { outsideLink, runnerLink } from "./links.js";
import { bullets, firstOf, pagesOf } from "./lists.js";
import { badge, dotted, nextStep, note, section, viewHeading } from "./parts.js";
import { jobTable, waitingCard } from "./waiting.js";

/** @import {Child, ExplainedJob, Status, WaitingJob} from "./types.js" */

/** @type {Record<string, [string, string]>} The tone and the words for each blame. */
const blames = {
  infrastructure: ["critical", "the infrastructure"], external: ["warning", "an outside service"],
  base: ["info", "the base branch"], job: ["info", "the change"], unknown: ["unknown", "unknown"], none: ["unknown", "nobody's fault"],
};
const mostRuns = 5;
const secondsKept = 30;

/** The failure that cancelled the others comes before them. @param {ExplainedJob} job */
const rankOf = (job) => Object.keys(blames).indexOf(job.blame);
/** @type {WeakMap<object, string>} */
const progressWhenAsked = new WeakMap();

/** @param {ExplainedJob} job */
function verdictCard(job) {
  const reason = `${capitalised(job.reason)}.`;
  return element("article", { "data-key": String(job.id) },
    element("h4", "", badge(...blames[job.blame]), outsideLink(job.name, job.url)),
    note(...dotted(job.workflow, inWords(job.cause), job.step && `in the step "${job.step}"`, runnerLink(job.runner), job.confidence === "low" && "low confidence")),
    element("p", "", inLocalTime(reason)),
    ...bullets(`evidence ${job.id}`, job.evidence.filter((line) => line !== reason).map(inLocalTime), 4),
    nextStep(job.advice));
}

/** @param {string[]} searches @returns {Promise<WaitingJob[]>} */
async function unfinishedJobs(searches) {
  const pages = await Promise.all(searches.map((q) => pagesOf("jobs", { q }, 256)));
  return pages.flatMap((page) => page.items);
}

/** For a pasted run, job, commit or pull request. @param {string} url @param {Status} status @returns {Promise<Child[]>} */
export async function explanationOf(url, status) {
  const explain = route("explain", { url });
  /** @type {{verdict: string, commit: ?string, read_at: string, jobs: ExplainedJob[]}} */
  const first = await askSeldom(explain, secondsKept);
  const own = url.match(/(?<=\/actions)\/runs\/\d+(\/job\/\d+)?/);
  const runs = [...new Set(first.jobs.filter((job) => job.wait_seconds !== null).map((job) => `/runs/${job.run_id}/`))];
  const unfinished = await unfinishedJobs(own ? [own[1] ? own[0] : `${own[0]}/`] : runs.slice(0, mostRuns));
  // An explanation costs requests to GitHub, so it is asked for early only when a job has started or ended.
  const progress = ["queued", "in_progress"].map((stage) => unfinished.filter((job) => job.status === stage).length).join();
  if (!progressWhenAsked.has(first)) progressWhenAsked.set(first, progress);
  /** @type {typeof first} */
  const { verdict, commit, read_at: readAt, jobs } = progressWhenAsked.get(first) === progress ? first : await askSeldom(`${explain}#${progress}`, secondsKept);
  const waiting = new Map(unfinished.filter((job) => job.status === "queued").map((job) => [job.id, job]));
  const { items, more } = firstOf("explained", [...jobs].sort((a, b) => rankOf(a) - rankOf(b)), 10);
  const lost = jobs.find((job) => job.blame === "infrastructure" && job.conclusion && job.confidence === "high");
  const tone = blames[Object.keys(blames).find((blame) => jobs.some((job) => job.blame === blame)) ?? "none"][0];
  return [
    viewHeading("Why it failed or waits", status.may.rerun && lost && actionButton("Re-run what was lost", { action: "rerun", url: lost.url }),
      ...dotted(outsideLink(url, url), commit && `commit ${commit.slice(0, 7)}`, `read ${age(readAt)} ago`)),
    element("p", `notice ${tone}`, element("b", "", inLocalTime(verdict))),
    section("Job by job", ...items.map((job) => {
      const live = waiting.get(job.id);
      return live ? waitingCard(live) : verdictCard(job);
    }), more),
    section("Running", ...jobTable(firstOf("running", unfinished.filter((job) => job.status === "in_progress"), 10), "Running for")),
    outcomeNotice(),
  ];
}
