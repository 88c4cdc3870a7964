import { drainedSection } from "./actions.js";
import { outcomeNotice } from "./changes.js";
import { element } from "./dom.js";
import { countOf, duration, number, sum } from "./format.js";
import { linkTo, poolLink } from "./links.js";
import { firstOf, table } from "./lists.js";
import { bar, dotted, note, notice, pair, runnerBar, section, small, toned } from "./parts.js";
import { sourceSection, versionSection } from "./sources.js";
import { storyCards } from "./stories.js";
import { listed, online } from "./headline.js";

/** @import {Pool, Queue, Status, View} from "./types.js" */

/** @param {Status} status */
function notices(status) {
  const unexplained = status.can_see || status.incidents.some((each) => each.kind === "monitor_blind") ? [] : status.sources;
  return [
    ...unexplained.filter((each) => !each.error && each.late_seconds > 0).slice(0, 3)
      .map((each) => notice("unknown", `Reads of the ${each.source} of ${each.scope} are ${duration(each.late_seconds)} late, ` +
        "held back by GitHub's rate limit or by slow replies.")),
    ...status.problems.map((each) => notice("warning", each)),
  ];
}

/** @param {Queue[]} queues */
export function queueTable(queues) {
  const limit = (/** @type {Queue} */ queue) => (queue.is_usual ? queue.busy_wait_seconds : queue.queue_wait_seconds);
  const share = (/** @type {Queue} */ queue) => Math.min(queue.oldest_wait_seconds / limit(queue), queue.is_usual ? 0.99 : 1);
  const against = (/** @type {Queue} */ queue) => (queue.is_usual && queue.usual_wait_seconds !== null
    ? `up to ${duration(queue.usual_wait_seconds)} is usual` : `the limit is ${duration(limit(queue))}`);
  return table(firstOf("queues", [...queues].sort((a, b) => b.oldest_wait_seconds - a.oldest_wait_seconds), 10), [
    ["Labels", (queue) => [linkTo(queue.runs_on, "search", queue.runs_on), small(queue.scope)]],
    ["Oldest wait", (queue) => [bar([[share(queue) < 1 ? "busy" : "offline", share(queue)], ["rest", 1 - share(queue)]]),
      small(toned(share(queue) === 1 && "critical", `${duration(queue.oldest_wait_seconds)}; ${against(queue)}`))], "meter"],
    ["Waiting", (queue) => countOf(queue.jobs, "job"), "number"],
  ], (queue) => `${queue.scope} ${queue.runs_on}`);
}

/** @param {Pool} pool @param {Status} status */
export const queuesOf = (pool, status) => status.queues
  .filter((queue) => queue.served_by.some((each) => each.scope === pool.scope && each.name === pool.name));

/** @param {Pool} pool */
export function poolFacts(pool) {
  const lasting = pool.inferred ? "mixed" : "static";
  return dotted(pool.scope, (pool.ephemeral ? "ephemeral" : lasting) + (pool.inferred ? " (inferred)" : ""),
    pool.min_online > 0 && `needs ${pool.min_online}`, pool.drained > 0 && `${pool.drained} out of service`, pool.unknown > 0 && `${pool.unknown} of unknown status`);
}

/** @param {Status} status */
function poolTable(status) {
  const starves = (/** @type {Pool} */ pool) => queuesOf(pool, status).some((queue) => !queue.is_usual && queue.oldest_wait_seconds >= queue.queue_wait_seconds);
  const troubled = new Set(status.pools.filter((pool) => pool.missing > 0 || starves(pool)));
  const pools = [...troubled, ...status.pools.filter((pool) => !troubled.has(pool))];
  return table(firstOf("pools", pools, 25), [
    ["Pool", (pool) => [poolLink(pool.scope, pool.name), small(...poolFacts(pool))]],
    ["Runners", runnerBar, "meter"],
    ["Online", (pool) => toned(pool.missing > 0 && "critical", `${number(online([pool]))} of ${number(listed([pool]))}`), "number"],
    ["Waiting", (pool) => toned(starves(pool) && "critical", number(sum(queuesOf(pool, status), (queue) => queue.jobs))), "number"],
  ], (pool) => `${pool.scope} ${pool.name}`);
}

/** @type {View} */
export async function fleetView(status) {
  const fleet = element("div", { class: "fleet stack", "data-key": "fleet" },
    section("Queues", ...queueTable(status.queues)),
    section(status.can_see ? "Pools" : "Pools, as last seen", ...poolTable(status), status.pools.length === 0 && note("No self-hosted runner has been seen.")));
  return {
    title: "",
    nodes: [element("h2", "unseen", "The fleet"), ...notices(status), ...storyCards(status.incidents), fleet, drainedSection(status.drained),
      pair(versionSection(status), sourceSection(status)), outcomeNotice()],
  };
}
