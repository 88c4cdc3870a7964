import { duration, number } from "./format.js";
import { firstOf, table } from "./lists.js";
import { note, small, toned } from "./parts.js";

/** @import {Child, Health, PoolHealth, Runner} from "./types.js" */

/** @param {number} failed @param {number} jobs */
const share = (failed, jobs) => (jobs === 0 ? "–" : `${number(failed)} of ${number(jobs)}`);

/** @param {?Health | PoolHealth} health */
export const healthTone = (health) => (health?.state === "failing" || health?.state === "slow" ? "warning" : "");

/** @param {?Health} health */
export function healthFacts(health) {
  if (!health) return "under three jobs in the last week";
  const peers = health.peer_jobs === 0 ? "no peers" : `peers ${share(health.peer_failed, health.peer_jobs)}`;
  return `failed ${share(health.failed, health.jobs)}, ${peers}${health.pace === null ? "" : `; ${number(health.pace, 1)}× their time`}`;
}

/** @param {Runner} runner @returns {Child[]} */
export const healthCell = ({ health, ephemeral }) => (ephemeral ? []
  : [toned(healthTone(health), health?.state ?? "unknown"), small(healthFacts(health))]);

/** @param {?Health | PoolHealth} health @param {"peer" | "earlier"} others @returns {Child[]} */
export function healthTable(health, others) {
  if (!health?.by_job) return [];
  const whose = others === "peer" ? "its peers" : "before";
  const left = health.kinds_of_job - health.by_job.length;
  return [...table(firstOf("health", health.by_job, 5), [
    ["Job", (kind) => [kind.name, small(kind.repo)]],
    ["Failed", (kind) => [share(kind.failed, kind.jobs), small(`${whose}: ${share(kind[`${others}_failed`], kind[`${others}_jobs`])}`)], "number"],
    ["Takes", (kind) => [duration(kind.seconds), small(`${whose}: ${duration(kind[`${others}_seconds`])}`)], "number"],
  ], (kind) => health.by_job.indexOf(kind)), left > 0 && note(`${number(left)} more kinds of job stand out less.`)];
}
