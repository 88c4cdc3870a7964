import { askSeldom, route } from "./daemon.js";
import { element } from "./dom.js";
import { age, capitalised, countOf, duration, inWords, localTime, number, percent } from "./format.js";
import { linkTo, poolLink, runnerLink, tabs } from "./links.js";
import { bullets, firstOf, table } from "./lists.js";
import { bar, note, pair, section, small, tiles, toned, viewHeading } from "./parts.js";
import { plot } from "./plots.js";

/** @import {Bill, Child, Gap, Report, View} from "./types.js" */

const spans = [7, 14, 30];

/** @param {number} value */
const hours = (value) => number(value, value < 100 ? 1 : 0);

/** @param {Bill} bill */
const cost = (bill) => (bill.cost === null ? "–" : number(bill.cost, bill.cost < 1000 ? 2 : 0) + (bill.unpriced_hours > 0 ? "+" : ""));

/** @param {Gap} gap */
function gapInWords(gap) {
  const scopes = gap.scopes.slice(0, 3).join(", ") + (gap.scopes.length > 3 ? ` and ${gap.scopes.length - 3} more` : "");
  const unread = gap.unread_runs > 0 ? `, less ${countOf(gap.unread_runs, "run")} that couldn't be read` : "";
  const filled = `only the jobs are filled in${unread}, and not how busy or available the pools were`;
  const left = `the jobs of ${countOf(gap.unread_runs, "run")} are left out, for lack of requests to read them`;
  const lack = gap.being_filled ? "the jobs are still being filled in" : "nothing was watched, so jobs may be missing";
  return `From ${localTime(gap.from)} to ${localTime(gap.to)} in ${scopes}, ${gap.has_jobs ? (gap.watched ? left : filled) : lack}.`;
}

/** @param {Report} report */
function gapNotice({ gaps, before, stored }) {
  const lines = [...(stored ? [] : ["The daemon can't store its history at present, so the latest jobs are missing."]),
    ...gaps.map(gapInWords), ...(before.jobs > 0 ? before.gaps : []).map((gap) => `In the period before: ${gapInWords(gap)}`)];
  return lines.length > 0 && element("div", "notice unknown", element("b", "", "The history has gaps"), ...bullets("gaps", lines, 3));
}

/** @param {Report} report */
function totals({ totals: now, before, reruns }) {
  const was = (/** @type {string} */ figure) => (before.is_comparable ? `before: ${figure}` : "no whole period to compare");
  return tiles(
    ["Jobs", number(now.jobs), was(number(before.jobs))],
    ["Runner-hours", hours(now.runner_hours), was(hours(before.runner_hours))],
    ["Cost", cost(now), now.cost === null ? "no pool has a cost_per_hour" : was(cost(before))],
    ["Started in time", percent(now.started_in_time), was(percent(before.started_in_time))],
    ["Jobs lost", number(now.lost_jobs), now.unjudged_jobs > 0 ? `and ${number(now.unjudged_jobs)} whose cause wasn't read` : was(number(before.lost_jobs))],
    ["Jobs re-run", number(reruns.jobs), reruns.jobs > 0 && `${number(reruns.passed)} then passed` +
      (reruns.undecided > 0 ? `, ${number(reruns.undecided)} not seen to end` : "") + (reruns.only_since ? `; since ${localTime(reruns.only_since)}` : "")]);
}

/** @param {Report["days"]} days */
function dayPlots(days) {
  const labels = days.map(({ day }) => new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" }))
    .map((label, index) => (index === days.length - 1 ? `${label}, so far` : label));
  const scales = (/** @type {boolean} */ stacked, /** @type {string} */ text) => (
    { x: { stacked, grid: { display: false }, ticks: { maxRotation: 0 } }, y: { stacked, beginAtZero: true, title: { display: true, text } } });
  const minutes = (/** @type {?number} */ seconds) => (seconds === null ? null : seconds / 60);
  return pair(
    section("Runner-hours each day", plot("Runner-hours each day, and how many of them were lost", (colour) => ({
      type: "bar",
      data: { labels, datasets: [
        { label: "used", data: days.map((day) => day.runner_hours - day.lost_runner_hours), backgroundColor: colour("busy") },
        { label: "lost", data: days.map((day) => day.lost_runner_hours), backgroundColor: colour("offline") }] },
      options: { scales: scales(true, "hours") },
    }), ["Day", "Hours", "Lost"], days.map((day, index) => [labels[index], hours(day.runner_hours), hours(day.lost_runner_hours)]))),
    section("Waits each day", plot("The median and the 95th percentile of each day's waits", (colour) => ({
      type: "line",
      data: { labels, datasets: [
        { label: "median", data: days.map((day) => minutes(day.median_wait_seconds)), borderColor: colour("busy"), backgroundColor: colour("busy") },
        { label: "95th percentile", data: days.map((day) => minutes(day.p95_wait_seconds)), borderColor: colour("waiting"), backgroundColor: colour("waiting") }] },
      options: { scales: scales(false, "minutes") },
    }), ["Day", "Median", "95th percentile"],
    days.map((day, index) => [labels[index], duration(day.median_wait_seconds), duration(day.p95_wait_seconds)]))));
}

/** A fall of a whole point stands out. @param {?number} now @param {?number} before @returns {Child[]} */
const beside = (now, before) => [toned(now !== null && before !== null && now < before - 0.01 && "critical", percent(now)),
  before !== null && small(`before: ${percent(before)}`)];

/** @param {Report} report */
function poolSection(report) {
  return section("Pools", ...table(firstOf("pools", [...report.pools].sort((a, b) => b.runner_hours - a.runner_hours), 15), [
    ["Pool", (pool) => [poolLink(pool.scope, pool.name), small(`${pool.scope} · ${pool.sizing.advice}`)]],
    ["Available", (pool) => beside(pool.availability, pool.before.availability), "number"],
    ["Started in time", (pool) => beside(pool.started_in_time, pool.before.started_in_time), "number"],
    ["95% wait under", (pool) => [duration(pool.p95_wait_seconds), small(`limit ${duration(pool.queue_wait_seconds)}`)], "number"],
    ["Busy", (pool) => percent(pool.utilisation), "number"],
    ["Hours", (pool) => hours(pool.runner_hours), "number"],
    ["Cost", cost, "number"],
  ], (pool) => `${pool.scope} ${pool.name}`),
  report.gaps.some((gap) => !gap.watched) && note(`Available and Busy are of the ${duration(report.observed_seconds)} for which runners were watched.`));
}

/** @template {Bill} T @param {string} heading @param {T[]} rows @param {(row: T) => Child[]} name */
function useSection(heading, rows, name) {
  return section(`By ${heading.toLowerCase()}`, ...table(firstOf(heading, rows, 8), [
    [heading, (row) => [...name(row), bar([["busy", row.runner_hours], ["rest", rows[0].runner_hours - row.runner_hours]])]],
    ["Jobs", (row) => [number(row.jobs), row.failed_jobs > 0 && small(`${percent(row.failure_rate)} failed`)], "number"],
    ["95% wait under", (row) => duration(row.p95_wait_seconds), "number"],
    ["Hours", (row) => [hours(row.runner_hours), row.mean_run_seconds !== null && small(`${duration(row.mean_run_seconds)} a job`)], "number"],
    ["Cost", cost, "number"],
  ], (row) => rows.indexOf(row)));
}

/** @param {Report} report */
function lossSection({ losses, totals: { unjudged_jobs: unjudged } }) {
  return section("Runner-hours lost", ...table(firstOf("losses", losses, 8), [
    ["Cause", (loss) => [capitalised(inWords(loss.cause)), small(loss.jobs === null ? "static runners that should have been online" : countOf(loss.jobs, "job")),
      bar([["offline", loss.runner_hours], ["rest", losses[0].runner_hours - loss.runner_hours]])]],
    ["Hours", (loss) => hours(loss.runner_hours), "number"],
  ], (loss) => loss.cause), unjudged > 0 ? note(`This leaves out ${countOf(unjudged, "job")} whose cause wasn't read.`) : losses.length === 0 && note("None."));
}

/** @param {Report} report */
function runnerSections(report) {
  return element("div", "stack",
    section("The runners that fail most", ...table(firstOf("failing", report.failing_runners, 5), [
      ["Runner", (runner) => [runnerLink(runner.name), small(runner.pool_title)]],
      ["Failed", (runner) => [`${number(runner.failed)} of ${number(runner.jobs)}`, small(`${percent(runner.share)}; its pool ${percent(runner.share_in_pool)}`)], "number"],
    ], (runner) => runner.name), report.failing_runners.length === 0 && note("No static runner has failed twice.")),
    section("Registered, but dead for days", ...table(firstOf("dead", report.dead_runners, 5), [
      ["Runner", (runner) => [runnerLink(runner.name), small(runner.pool_title)]],
      ["Offline for", (runner) => (runner.ever_seen_online ? "" : "at least ") + age(runner.offline_since), "number"],
    ], (runner) => runner.name)));
}

/** @type {View} */
export async function reportView(_status, days = String(spans[0])) {
  /** @type {Report} */
  const report = await askSeldom(route("report", { days, brief: 1 }), 60);
  const choices = tabs("Period", spans.map((span) => [`${span} days`, "report", String(span)]), spans.indexOf(Number(days)));
  return {
    title: "Report",
    nodes: [
      viewHeading("Report", choices, `Today so far and the ${countOf(Number(days) - 1, "day")} before it, in UTC, beside as long a time ${days} days earlier.`),
      gapNotice(report), totals(report), dayPlots(report.days), poolSection(report),
      pair(useSection("Repository", report.repos, (repo) => [linkTo(repo.name, "search", repo.name)]),
        useSection("Workflow", report.workflows, (row) => [row.workflow ?? "(unknown)", element("span", "faint", ` in ${row.repo}`)])),
      pair(lossSection(report), runnerSections(report)),
      note(report.waits_are_estimated && "With so many jobs, waits are estimates, and only runnerwatch report gives sizing advice. ", report.totals.cost !== null && report.totals.unpriced_hours > 0 &&
        "A cost with + leaves out pools that have no price. ", linkTo("How each figure is reckoned", "docs", "report")),
    ],
  };
}
