import { askSeldom, orRefusal, Refusal, route } from "./daemon.js";
import { poolFacts, queuesOf, queueTable } from "./fleet.js";
import { duration, localTime, number, sum } from "./format.js";
import { healthTable } from "./health.js";
import { poolTitle, tabs } from "./links.js";
import { firstOf, pagesOf } from "./lists.js";
import { note, section, tiles, viewHeading } from "./parts.js";
import { poolPlot } from "./pool_plot.js";
import { runnerTable } from "./runner.js";
import { incidentTable, storyCards } from "./stories.js";
import { listed, online } from "./headline.js";

/** @import {Pool, Status, View} from "./types.js" */

/** @param {Pool} pool @param {Status} status */
function poolTiles(pool, status) {
  const queues = queuesOf(pool, status);
  const oldest = Math.max(...queues.map((queue) => queue.oldest_wait_seconds));
  return tiles(
    ["Online", `${number(online([pool]))} of ${number(listed([pool]))}`, null, pool.missing > 0 ? "critical" : ""],
    ["Busy", number(pool.busy)],
    ["Idle", number(pool.idle)],
    ["Jobs waiting", number(sum(queues, (queue) => queue.jobs)), queues.length > 0 && `the oldest for ${duration(oldest)}`]);
}

/** @type {View} */
export async function poolView(status, scope = "", name = "", span = "day") {
  const pool = status.pools.find((each) => each.scope === scope && each.name === name);
  const queues = pool ? queuesOf(pool, status) : [];
  const open = status.incidents.filter((each) => (each.scope === scope && each.pool === name) ||
    queues.some((queue) => queue.scope === each.scope && queue.runs_on === each.runs_on));
  const isWeek = span === "week";
  const [past, missing, runners] = await Promise.all([
    // Asked again as soon as an incident opens or ends.
    orRefusal(askSeldom(`${route("pool", { scope, name, since: isWeek ? "7d" : "1d" })}#${open.map((each) => each.id)}`, 30)),
    pool && pool.missing > 0 ? pagesOf("runners", { scope, pool: name, state: "offline" }, 10) : null,
    pagesOf("runners", { scope, pool: name }, 20),
  ]);
  const spans = tabs("Span", [["Day", "pool", scope, name], ["Week", "pool", scope, name, "week"]], Number(isWeek));
  const ended = past instanceof Refusal ? [] : past.incidents.filter((/** @type {{resolution: ?string}} */ line) => line.resolution);
  return {
    title: poolTitle(scope, name),
    nodes: [
      viewHeading(poolTitle(scope, name), spans, ...(pool ? [...poolFacts(pool), pool.title !== name && ` · ${name}`] : [`No such pool is known in ${scope} now.`])),
      pool && poolTiles(pool, status),
      ...storyCards(open),
      section(isWeek ? "The last week" : "The last day", ...(past instanceof Refusal ? [note(`No plot: ${past.message}.`)]
        : [poolPlot(past), note("Bands mark incidents. Time in which the pool wasn't watched stays blank, even where its jobs are filled in.")])),
      section("Queues", ...queueTable(queues)),
      !(past instanceof Refusal) && section(`Jobs since ${localTime(past.health.since)}, beside the days before`, ...healthTable(past.health, "earlier")),
      section("Incidents that ended in that time", ...incidentTable(firstOf("incidents", ended, 5))),
      missing && runners.page.total > runners.items.length && section("Offline runners", ...runnerTable(missing)),
      section("Runners", ...runnerTable(runners)),
    ],
  };
}
