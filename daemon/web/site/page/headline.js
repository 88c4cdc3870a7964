import { countOf, duration, number, sum } from "./format.js";

/** @import {Pool, Status} from "./types.js" */

/** @param {Pool[]} pools */
export const online = (pools) => sum(pools, (pool) => pool.idle + pool.busy);

/** @param {Pool[]} pools */
export const listed = (pools) => online(pools) + sum(pools, (pool) => pool.offline + pool.unknown);

/** Of the part that was read longest ago; null if a part never was. @param {Status} status @param {string} source */
function ageOfKnowledge(status, source) {
  const sources = status.sources.filter((each) => each.source === source);
  if (sources.some((each) => each.oldest_age_seconds === null || !each.read_once)) return null;
  return Math.max(0, ...sources.map((each) => each.oldest_age_seconds ?? 0));
}

/** @param {Status} status */
export function headlineOf(status) {
  const ages = ["runners", "jobs"].map((source) => ageOfKnowledge(status, source));
  const line = [
    `${number(online(status.pools))} of ${countOf(listed(status.pools), "runner")} online`,
    `${countOf(sum(status.queues, (queue) => queue.jobs), "job")} waiting`,
    ages.includes(null) ? "not all read yet" : `runners read ${duration(ages[0])} ago, every repository within ${duration(ages[1])}`,
  ];
  if (status.dry_run) line.push("a dry run, so nobody is told");
  return { tone: status.tone, headline: status.headline, line: line.join(" · ") };
}
