import { orRefusal, Refusal } from "./daemon.js";
import { element } from "./dom.js";
import { explanationOf } from "./explanation.js";
import { capitalised } from "./format.js";
import { incidentView } from "./incident.js";
import { linkTo, poolLink } from "./links.js";
import { firstOf, newestOf, pagesOf } from "./lists.js";
import { note, section, viewHeading } from "./parts.js";
import { pastJobTable, runnerTable } from "./runner.js";
import { jobTable, waitingCard } from "./waiting.js";

/** @import {Child, Gap, Status, View} from "./types.js" */

/** @param {Status} status @param {string[]} repos Those that match. @param {string} q @returns {Promise<Child>} */
async function repoSection(status, repos, q) {
  const repo = repos.length === 1 ? repos[0] : repos.find((name) => [name, name.split("/")[1]].some((part) => part.toLowerCase() === q.toLowerCase()));
  if (!repo) return section("Repositories", repos.length > 0 && element("p", "line", ...repos.map((name) => linkTo(name, "search", name))));
  const failures = await orRefusal(newestOf("jobs", { repo, conclusion: "failure", since: "3d" }, 5));
  if (failures instanceof Refusal) return section(`Recent failures in ${repo}`, ...pastJobTable(failures));
  const isWhole = !status.daemon.store_error && !failures.page.gaps.some((/** @type {Gap} */ gap) => gap.lacks_jobs);
  return section(`Recent failures in ${repo}`, ...pastJobTable(failures),
    isWhole ? failures.items.length === 0 && note("No self-hosted job has failed in the last three days.")
      : note("Some jobs of the last three days are not in the history, so failures may be missing."));
}

/** @param {Status} status @param {string} q @returns {Promise<Child[]>} */
async function matchesOf(status, q) {
  const [queued, held, running, runners, named] = await Promise.all([
    pagesOf("jobs", { q, status: "queued" }, 5), pagesOf("jobs", { q, status: "waiting" }, 5),
    pagesOf("jobs", { q, status: "in_progress" }, 5), pagesOf("runners", { q }, 10), q ? pagesOf("runners", { name: q }, 10) : null]);
  const exact = named?.items ?? [];
  runners.items = [...exact, ...runners.items.filter((runner) => runner.name.toLowerCase() !== q.toLowerCase())];
  const pools = firstOf("pools", status.pools.filter((pool) => `${pool.name} ${pool.title}`.toLowerCase().includes(q.toLowerCase())), 10);
  const found = [
    exact.length > 0 && section("Runners", ...runnerTable(runners)),
    section("Pools", pools.items.length > 0 && element("p", "line", ...pools.items.map((pool) => poolLink(pool.scope, pool.name))), pools.more),
    section("Waiting for a runner", ...queued.items.map(waitingCard), queued.more),
    section("Waiting for an approval or for another run", ...jobTable(held, "Waiting for")),
    await repoSection(status, queued.page.repos, q),
    section("Running", ...jobTable(running, "Running for")),
    exact.length === 0 && section("Runners", ...runnerTable(runners)),
  ];
  return found.some(Boolean) ? found : [element("p", "notice unknown", "No runner, pool, watched repository or unfinished job matches. Look in the history for ",
    linkTo("a runner of this name", "runner", q), " or for ", linkTo("incidents", "history", q), ".")];
}

/** @type {View} */
export async function searchView(status, q = "") {
  if (/^[0-9a-f]{12}$/.test(q) && /[a-f]/.test(q)) {
    const incident = await orRefusal(incidentView(status, q));
    if (!(incident instanceof Refusal)) return incident;
  }
  // Only an address's path matters to the daemon.
  const isAddress = /\/(runs|jobs|pull)\/\d|\/commits?\/[0-9a-f]{7}/.test(q);
  if (isAddress || /^([\w.-]+\/)?[\w.-]+#\d+$/.test(q) || /^[0-9a-f]{40}$/i.test(q)) {
    return { title: "Why it failed or waits", nodes: await explanationOf(isAddress && !q.includes("://") ? `https://${q}` : q, status) };
  }
  // The id of a run, a job or a commit may also be part of a name.
  const ofId = /^[0-9a-f]{7,39}$/i.test(q) && await orRefusal(explanationOf(q, status));
  if (ofId && !(ofId instanceof Refusal)) return { title: "Why it failed or waits", nodes: ofId };
  const name = q.replace(/^https?:\/\/[^/]+\/([^/]+\/[^/?#]+?)(\.git)?([/?#].*)?$/, "$1");
  return { title: q || "Search", nodes: [viewHeading(name ? `Matches for “${name}”` : "Everything now"), ...(await matchesOf(status, name)),
    ofId instanceof Refusal && note(`${capitalised(ofId.message)}.`)] };
}
