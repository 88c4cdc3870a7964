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

/** What is wrong with runnerwatch itself. @param {Status} status @returns {string[]} */
export function ownProblems(status) {
  const { store_error: store, damaged_state: damaged, reload_error: reload, heartbeat_error: ping, buttons_error: buttons, action_error: action } = status.daemon;
  const prometheus = status.sources.find((each) => each.source === "prometheus")?.error;
  return [
    ...status.receivers.map((each) => each.error && `Can't reach ${each.name}: ${each.error}`),
    prometheus && `Can't ask Prometheus why runners stop: ${prometheus}`,
    ...status.sources.filter((each) => each.up).map(({ source, unread }) => {
      const [first, ...more] = unread.filter((part) => part.hides_something);
      return first && `The ${source} of ${first.name}${more.length > 0 ? ` and ${more.length} more` : ""} are unseen: ${first.error}`;
    }),
    action && `An action failed: ${action}`,
    buttons && `Slack's buttons don't work: ${buttons}`,
    store && `Can't store the state: ${store}`,
    damaged && `A damaged state was set aside as ${damaged}`,
    reload && `The last reload was refused: ${reload}`,
    status.daemon.status_page_error && `Can't read status_url: ${status.daemon.status_page_error}`,
    ping && `Can't ping heartbeat_url: ${ping}`,
  ].flatMap((each) => each || []);
}

/** @param {Status} status @returns {[string, string]} */
function toneAndHeadline(status) {
  const pressing = status.incidents.filter((each) => each.severity !== "info");
  const active = pressing.filter((each) => each.state === "active");
  const critical = active.filter((each) => each.severity === "critical").length;
  const warnings = active.length - critical;
  const missing = sum(status.pools, (pool) => pool.missing);

  if (!status.can_see) {
    const isStarting = status.sources.every((each) => !each.error) &&
      status.sources.some((each) => ["runners", "jobs"].includes(each.source) && !each.read_once);
    const doubt = isStarting ? "Still on its first reading of the fleet" : "Can't see the whole fleet";
    return critical ? ["critical", `${doubt}; ${countOf(critical, "critical incident")}`] : ["unknown", doubt];
  }
  if (active.length > 0) {
    const problems = [critical && countOf(critical, "critical incident"), warnings && countOf(warnings, "warning")];
    return [critical ? "critical" : "warning", problems.filter(Boolean).join(" and ")];
  }
  if (missing > 0) return ["warning", `${countOf(missing, "runner")} offline; no incident yet`];
  if (pressing.length > 0) return ["info", `Recovering from ${countOf(pressing.length, "incident")}`];
  if (ownProblems(status).length > 0) return ["warning", "No incident, but runnerwatch needs attention"];
  if (status.lacks_runners) return ["unknown", "No runner is online; no incident"];
  return ["good", "Nothing is wrong"];
}

/** @param {Status} status */
export function headlineOf(status) {
  const [tone, headline] = toneAndHeadline(status);
  const ages = ["runners", "jobs"].map((source) => ageOfKnowledge(status, source));
  const line = [
    `${number(online(status.pools))} of ${countOf(listed(status.pools), "runner")} online`,
    `${countOf(sum(status.queues, (queue) => queue.jobs), "job")} waiting`,
    ages.includes(null) ? "not all read yet" : `runners read ${duration(ages[0])} ago, every repository within ${duration(ages[1])}`,
  ];
  if (status.dry_run) line.push("a dry run, so nobody is told");
  return { tone, headline, line: line.join(" · ") };
}
