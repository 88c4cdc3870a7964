import { countOf, duration, inWords, localTime } from "./format.js";
import { firstOf, table } from "./lists.js";
import { section, small, toned } from "./parts.js";

/** @import {Child, Source, Status} from "./types.js" */
/** @typedef {[string, ...Child[]]} Fact */

/** @param {string} list @param {[string, string]} headings @param {Fact[]} facts */
const factTable = (list, [what, how], facts) =>
  table(firstOf(list, facts, 8), [[what, ([name]) => name], [how, ([, ...told]) => told]], ([name]) => name);

/** @param {string} a @param {string} b */
const newerFirst = (a, b) => b.localeCompare(a, "en", { numeric: true });

/** How it stands beside the latest. @param {?string} version @param {Status} status @returns {{text: string, isBehind: boolean}} */
export function standingOf(version, { versions: { latest, cutoffs } }) {
  if (!latest || !version || version === "unknown") return { text: "", isBehind: false };
  const isBehind = newerFirst(version, latest) > 0;
  const cutoff = cutoffs[version] ? `; gets no jobs from ${localTime(cutoffs[version])}` : "";
  return { text: (isBehind ? `behind ${latest}` : "up to date") + cutoff, isBehind };
}

/** @param {Status} status */
export function versionSection(status) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [version, count] of status.pools.flatMap((pool) => Object.entries(pool.versions))) {
    counts.set(version, (counts.get(version) ?? 0) + count);
  }
  return section("Versions", ...factTable("versions", ["Version", "Runners"], [...counts.keys()].sort(newerFirst).map((version) => {
    const { text, isBehind } = standingOf(version, status);
    return [version, toned(isBehind && "warning", [countOf(counts.get(version) ?? 0, "runner"), text].filter(Boolean).join(", "))];
  })));
}

/** @param {Source} source @returns {Fact} */
function sourceFact(source) {
  const name = `${source.scope} ${source.source}`;
  const [latest, oldest] = [duration(source.age_seconds), duration(source.oldest_age_seconds)];
  const age = source.age_seconds === null ? "not read yet" : `read ${latest === oldest ? latest : `${latest} to ${oldest}`} ago`;
  if (source.error) return [name, toned("critical", `failing; ${age}`), small(source.error)];
  const [first] = source.unread;
  return [name, toned(first && "warning", age), first && small(`${source.unread.length} skipped, such as ${first.name}: ${first.error}`),
    typeof source.runners === "number" && small(`knows ${source.matched_runners} of ${countOf(source.runners, "runner")}`)];
}

/** @param {Status} status */
export function sourceSection(status) {
  const late = status.delays.filter((delay) => delay.achieved_seconds > delay.promised_seconds + 60);
  return section("Sources", ...factTable("sources", ["Source", "State"], [
    ...late.map((delay) => /** @type {Fact} */ ([`${delay.scope} ${inWords(delay.fault)}s`, toned("warning", `found within ${duration(delay.achieved_seconds)}`),
      small(`not ${duration(delay.promised_seconds)}: reads fail or are held back`)])),
    ...[...status.sources].sort((a, b) => Number(a.up) - Number(b.up)).map(sourceFact),
    ...status.credentials.flatMap(({ name, remaining }) =>
      (remaining === null ? [] : [/** @type {Fact} */ ([`${name} credential`, `${countOf(remaining, "request")} left`])])),
  ]));
}
