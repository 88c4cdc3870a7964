import { askSeldom, route } from "./daemon.js";
import { element } from "./dom.js";
import { capitalised, inLocalTime, inWords } from "./format.js";
import { outsideLink, runnerLink } from "./links.js";
import { bullets, firstOf, pagesOf } from "./lists.js";
import { badge, dotted, nextStep, note, section, viewHeading } from "./parts.js";
import { waitingCard } from "./waiting.js";

/** @import {Child, ExplainedJob, WaitingJob} from "./types.js" */

/** @type {Record<string, [string, string]>} The tone and the words for each blame. */
const blames = {
  infrastructure: ["critical", "the fleet"], external: ["warning", "an outside service"], job: ["info", "the change"],
  unknown: ["unknown", "unknown"], none: ["unknown", "nobody's fault"],
};
const mostRuns = 5;

/** @param {ExplainedJob} job */
function verdictCard(job) {
  const reason = `${capitalised(job.reason)}.`;
  return element("article", { "data-key": String(job.id) },
    element("h4", "", badge(...blames[job.blame]), outsideLink(job.name, job.url)),
    note(...dotted(inWords(job.cause), job.step && `in the step "${job.step}"`, runnerLink(job.runner), job.confidence === "low" && "low confidence")),
    element("p", "", inLocalTime(reason)),
    ...bullets(`evidence ${job.id}`, job.evidence.filter((line) => line !== reason).map(inLocalTime), 4),
    nextStep(job.advice));
}

/** For a pasted run, job or pull request. @param {string} url @returns {Promise<Child[]>} */
export async function explanationOf(url) {
  /** @type {{verdict: string, jobs: ExplainedJob[]}} */
  const { verdict, jobs } = await askSeldom(route("explain", { url }), 120);
  const queued = jobs.filter((job) => job.wait_seconds !== null);
  const runs = [...new Set(queued.map((job) => job.run_id))].slice(0, mostRuns);
  const pages = await Promise.all(runs.map((run) => pagesOf("jobs", { q: `/runs/${run}/`, status: "queued" }, 256)));
  /** @type {Map<number, WaitingJob>} */
  const waiting = new Map(pages.flatMap((page) => page.items).map((job) => [job.id, job]));
  const { items, more } = firstOf("explained", jobs, 10);
  const tone = blames[Object.keys(blames).find((blame) => jobs.some((job) => job.blame === blame)) ?? "none"][0];
  return [
    viewHeading("Why it failed or waits", null, outsideLink(url, url)),
    element("p", `notice ${tone}`, element("b", "", inLocalTime(verdict))),
    section("Job by job", ...items.map((job) => {
      const live = waiting.get(job.id);
      return live ? waitingCard(live) : verdictCard(job);
    }), more),
  ];
}
