// @ts-check
"use strict";

/**
 * @typedef {{id: string, kind: string, severity: string, scope: string, cause: ?string, summary: string, impact: string,
 *   evidence: string[], advice: string, runbook: string, since: string, silenced: boolean, state: string,
 *   links: {title: string, url: string}[]}} Incident
 * @typedef {{scope: string, name: string, ephemeral: boolean, inferred: boolean, unknown: number,
 *   idle: number, busy: number, offline: number,
 *   min_online: number, versions: Record<string, number>}} Pool
 * @typedef {{scope: string, pool: string, runs_on: string, jobs: number, oldest_wait_seconds: number,
 *   queue_wait_seconds: number}} Queue
 * @typedef {{scope: string, source: string, up: boolean, read_once: boolean, age_seconds: ?number, error: ?string,
 *   advice: ?string, late_seconds: number, unread: {name: string, error: string, hides_something: boolean}[]}} Source
 * @typedef {{scope: string, fault: string, promised_seconds: number, achieved_seconds: number}} Delay
 * @typedef {{now: string, can_see: boolean, incidents: Incident[], pools: Pool[], queues: Queue[], sources: Source[],
 *   delays: Delay[], versions: {latest: ?string, cutoffs: Record<string, string>},
 *   credentials: {name: string, remaining: ?number}[], receivers: {name: string, error: ?string}[],
 *   daemon: Record<string, ?string>}} Status
 * @typedef {{start_ms: number, scope: string, pool: string, observed_ms: number, idle_ms: number, busy_ms: number,
 *   offline_ms: number, longest_wait_ms: number}} Usage
 * @typedef {Node | string | false | null} Child
 */

const refreshMs = 5000;
const dayMs = 86400000;
const plotColumns = 48;
const mostShown = 100;
const states = /** @type {const} */ (["busy", "idle", "offline"]);

/** @type {Map<string, Usage[]>} */
let usageByPool = new Map();
let answeredAt = 0;

/**
 * Strings become text nodes, so no name is ever markup.
 * @param {string} tag @param {string} className @param {Child[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/**
 * What hasn't changed is left alone, so that a selection in it survives.
 * @param {string} id @param {Child[]} children
 */
function fill(id, ...children) {
  const place = /** @type {HTMLElement} */ (document.getElementById(id));
  const fresh = [...element("div", "", ...children).childNodes];
  fresh.forEach((node, index) => {
    const old = place.childNodes[index];
    if (!old) place.append(node);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  while (place.childNodes.length > fresh.length) place.lastChild?.remove();
}

/** @param {number} count @param {string} noun */
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m`;
  if (whole < 86400) return `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
  return `${Math.floor(whole / 86400)}d ${Math.floor(whole / 3600) % 24}h`;
}

/** @template T @param {T[]} items @param {(item: T) => Node} draw @returns {Child[]} */
function some(items, draw) {
  const more = items.length - mostShown;
  return [...items.slice(0, mostShown).map(draw), more > 0 && element("p", "faint", `and ${more} more; the JSON has all`)];
}

/** @param {string} tone @param {string} headline @param {string} freshness */
function showVerdict(tone, headline, freshness) {
  /** @type {HTMLElement} */ (document.getElementById("verdict")).className = tone;
  document.title = `${headline} · runnerwatch`;
  fill("headline", headline);
  fill("freshness", freshness);
}

/** @param {Status} status */
function drawVerdict(status) {
  const counted = (/** @type {string} */ severity) => status.incidents.filter((each) => each.severity === severity).length;
  const [critical, warnings] = [counted("critical"), counted("warning")];
  const essential = status.sources.filter((each) => ["runners", "jobs"].includes(each.source));
  const freshness = ["runners", "jobs"].flatMap((kind) => {
    const ages = essential.filter((each) => each.source === kind).map((each) => each.age_seconds ?? Infinity);
    const oldest = Math.max(...ages);
    return ages.length === 0 ? [] : `${kind} ${oldest === Infinity ? "not read yet" : `read ${duration(oldest)} ago`}`;
  });
  const runners = status.pools.reduce((sum, pool) => sum + pool.idle + pool.busy + pool.offline, 0);
  const waiting = status.queues.reduce((sum, queue) => sum + queue.jobs, 0);
  const line = [countOf(runners, "runner"), `${countOf(waiting, "job")} waiting`, ...freshness].join(" · ");
  const problems = [critical && countOf(critical, "critical incident"), warnings && countOf(warnings, "warning")];

  if (!status.can_see && status.sources.every((each) => !each.error) && essential.some((each) => !each.read_once)) {
    showVerdict(critical ? "critical" : "unknown", "Still on its first reading of the fleet", line);
  } else if (!status.can_see) {
    showVerdict(critical ? "critical" : "unknown", "Can't see the whole fleet", line);
  } else if (critical + warnings > 0) {
    showVerdict(critical ? "critical" : "warning", problems.filter(Boolean).join(" and "), line);
  } else if (ailments(status).length > 0) {
    showVerdict("warning", "No incident, but runnerwatch needs attention", line);
  } else {
    showVerdict("good", "Nothing is wrong", line);
  }
}

/** @param {Status} status @returns {string[]} */
function ailments(status) {
  const { store_error: store, damaged_state: damaged, reload_error: reload, heartbeat_error: ping } = status.daemon;
  return [
    ...status.receivers.map((each) => each.error && `Can't reach ${each.name}: ${each.error}`),
    ...status.sources.filter((each) => each.source === "prometheus").slice(0, 1)
      .map((each) => each.error && `Can't ask Prometheus why runners stop: ${each.error}`),
    ...status.sources.filter((each) => each.up).map(({ source, unread }) => {
      const [first, ...more] = unread.filter((part) => part.hides_something);
      return first && `The ${source} of ${first.name}${more.length > 0 ? ` and ${more.length} more` : ""} are unseen: ${first.error}`;
    }),
    store && `Can't store the state: ${store}`,
    damaged && `A damaged state was set aside as ${damaged}`,
    reload && `The last reload was refused: ${reload}`,
    status.daemon.status_page_error && `Can't read status_url: ${status.daemon.status_page_error}`,
    ping && `Can't ping heartbeat_url: ${ping}`,
  ].flatMap((each) => each || []);
}

/** @param {Status} status */
function drawNotices(status) {
  const linked = location.hash.startsWith("#incident-");
  const ended = linked && !status.incidents.some((each) => location.hash === `#incident-${each.id}`);
  const unexplained = !status.can_see && !status.incidents.some((each) => each.kind === "monitor_blind");
  const failing = unexplained ? status.sources.filter((each) => each.error).slice(0, 3) : [];
  const late = unexplained ? status.sources.filter((each) => !each.error && each.late_seconds > 0).slice(0, 3) : [];
  fill(
    "notices",
    ended && element("p", "notice unknown", "The incident in this link is no longer open. runnerwatch report lists past ones."),
    ...failing.map((each) => element("p", "notice unknown", `Can't read the ${each.source} of ${each.scope}: ${each.error}. ${each.advice}`)),
    ...late.map((each) => element("p", "notice unknown", `Reads of the ${each.source} of ${each.scope} are ` +
      `${duration(each.late_seconds)} late, held back by GitHub's rate limit or by slow replies.`)),
    ...ailments(status).map((each) => element("p", "notice warning", each)),
  );
}

/** @param {Incident} incident @param {Status} status */
function incidentCard(incident, status) {
  const age = duration((Date.parse(status.now) - Date.parse(incident.since)) / 1000);
  const facts = [incident.kind, incident.cause, incident.scope, `for ${age}`, incident.silenced && "silenced",
    incident.state === "clearing" && "clearing"];
  const pressing = incident.severity !== "info";
  const hidden = incident.evidence.length - 4;
  const evidence = [...incident.evidence.slice(0, 4), ...(hidden > 0 ? [`and ${hidden} more`] : [])];
  const links = incident.links
    .filter((link) => /^https?:\/\//.test(link.url) && !link.url.endsWith(`#incident-${incident.id}`))
    .map((link) => Object.assign(element("a", "", link.title), { href: link.url, rel: "noreferrer" }));
  const card = element(
    "article",
    incident.severity,
    element("p", "faint", element("span", "badge", incident.severity), facts.filter(Boolean).join(" · ")),
    element("h3", "", incident.summary),
    pressing && element("p", "", incident.impact),
    pressing && evidence.length > 0 && element("ul", "", ...evidence.map((line) => element("li", "", line))),
    element("p", "", element("b", "", "Next step: "), incident.advice),
    element("p", "", ...links, element("small", "", incident.runbook)),
  );
  card.id = `incident-${incident.id}`;
  if (location.hash === `#${card.id}`) card.classList.add("linked");
  return card;
}

/** @param {[string, number][]} parts Each one's class and size. */
function bar(parts) {
  return element("div", "bar", ...parts.filter(([, size]) => size > 0).map(([tone, size]) => {
    const part = element("span", tone);
    part.style.flexGrow = String(size);
    return part;
  }));
}

/** @param {Queue} queue */
function queueRow(queue) {
  const share = Math.min(queue.oldest_wait_seconds / queue.queue_wait_seconds, 1);
  return element(
    "div",
    "row",
    element("div", "", element("b", "", queue.runs_on), element("small", "", queue.scope)),
    element(
      "div",
      "",
      bar([[share < 1 ? "busy" : "offline", share * 100], ["", (1 - share) * 100]]),
      element("small", share < 1 ? "" : "toned critical", `${duration(queue.oldest_wait_seconds)}; the limit is ${duration(queue.queue_wait_seconds)}`),
    ),
    element("div", "", countOf(queue.jobs, "job")),
  );
}

/**
 * Runners by state over the last day. Time in which they weren't seen stays blank.
 * @param {Usage[]} rows @param {number} nowMs
 */
function plot(rows, nowMs) {
  if (rows.length === 0) return element("small", "", "No history yet");
  const columns = Array.from({ length: plotColumns }, () => ({ observed: 0, busy: 0, idle: 0, offline: 0 }));
  for (const row of rows) {
    const column = columns[plotColumns - 1 - Math.floor((Math.max(nowMs - row.start_ms, 0) / dayMs) * plotColumns)];
    if (!column) continue;
    column.observed += row.observed_ms;
    for (const state of states) column[state] += row[`${state}_ms`];
  }
  const most = Math.max(1, ...columns.map((each) => (each.busy + each.idle + each.offline) / (each.observed || 1)));
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const attributes = { viewBox: `0 0 ${plotColumns} 1`, preserveAspectRatio: "none", role: "img", "aria-label": "The last day" };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  const floors = columns.map(() => 1);
  for (const state of states) {
    const path = svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
    path.setAttribute("class", state);
    path.setAttribute("d", columns.map((column, x) => {
      const height = column[state] / (column.observed || 1) / most;
      floors[x] -= height;
      return height > 0 ? `M${x} ${floors[x].toFixed(3)}h.85v${height.toFixed(3)}h-.85z` : "";
    }).join(""));
  }
  const longest = Math.max(...rows.map((row) => row.longest_wait_ms));
  return element("div", "", svg, longest > 0 && element("small", "", `longest wait seen ${duration(longest / 1000)}`));
}

/** @param {Pool} pool @param {Status} status */
function poolRow(pool, status) {
  const lasting = pool.inferred ? "mixed" : "static";
  const kind = (pool.ephemeral ? "ephemeral" : lasting) + (pool.inferred ? " (inferred)" : "");
  const facts = [pool.scope, kind, pool.min_online > 0 && `needs ${pool.min_online}`, pool.unknown > 0 && `${pool.unknown} of unknown status`];
  const keys = states.filter((state) => pool[state] > 0).map((state) => element("span", `key ${state}`, `${pool[state]} ${state}`));
  return element(
    "div",
    "row",
    element("div", "", element("b", "", pool.name || "(no labels)"), element("small", "", facts.filter(Boolean).join(" · "))),
    element("div", "", bar(states.map((state) => [state, pool[state]])), element("small", "", ...(keys.length ? keys : ["no runners now"]))),
    plot(usageByPool.get(`${pool.scope} ${pool.name}`) ?? [], Date.parse(status.now)),
  );
}

/** @param {Status} status */
function drawFleet(status) {
  const titles = (/** @type {string[]} */ ...words) => element("div", "row titles", ...words.map((word) => element("div", "", word)));
  const queues = [...status.queues].sort((a, b) => b.oldest_wait_seconds - a.oldest_wait_seconds);
  fill("queues", ...(queues.length ? [element("h2", "", "Queues"), titles("Labels", "Oldest wait", "Waiting"), ...some(queues, queueRow)] : []));
  const pools = [...status.pools].sort((a, b) => Number(b.offline > 0 && !b.ephemeral) - Number(a.offline > 0 && !a.ephemeral));
  fill(
    "pools",
    element("h2", "", status.can_see ? "Pools" : "Pools, as last seen"),
    pools.length ? titles("Pool", "Runners", "Last 24 hours") : element("p", "faint", "No self-hosted runner has been seen."),
    ...some(pools, (pool) => poolRow(pool, status)),
  );
}

/** @param {string} name @param {string} tone @param {string} fact @param {?string} [detail] */
function factRow(name, tone, fact, detail) {
  return element("div", "row", element("div", "", name),
    element("div", "", element("span", tone && `toned ${tone}`, fact), detail ? element("small", "", detail) : null));
}

/** @param {Status} status */
function drawVersions(status) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [version, count] of status.pools.flatMap((pool) => Object.entries(pool.versions))) {
    counts.set(version, (counts.get(version) ?? 0) + count);
  }
  const { latest, cutoffs } = status.versions;
  const order = (/** @type {string} */ a, /** @type {string} */ b) => b.localeCompare(a, "en", { numeric: true });
  const rows = [...counts.keys()].sort(order).map((version) => {
    const runners = countOf(counts.get(version) ?? 0, "runner");
    if (!latest || version === "unknown") return factRow(version, "", runners);
    if (order(version, latest) <= 0) return factRow(version, "", `${runners}, up to date`);
    return factRow(version, "warning", `${runners}, behind ${latest}`, cutoffs[version] && `gets no jobs from ${cutoffs[version].slice(0, 10)}`);
  });
  fill("versions", ...(rows.length ? [element("h2", "", "Versions"), ...rows] : []));
}

/** @param {Source} source */
function sourceRow(source) {
  const name = `${source.scope} ${source.source}`;
  const age = source.age_seconds === null ? "not read yet" : `read ${duration(source.age_seconds)} ago`;
  if (source.error) return factRow(name, "critical", `failing; ${age}`, source.error);
  const [first] = source.unread;
  return factRow(name, first ? "warning" : "", age, first && `${source.unread.length} skipped, such as ${first.name}: ${first.error}`);
}

/** @param {Status} status */
function drawSources(status) {
  const late = status.delays.filter((delay) => delay.achieved_seconds > delay.promised_seconds + 60);
  fill(
    "sources",
    element("h2", "", "Sources"),
    ...some(status.sources, sourceRow),
    ...late.map((delay) => factRow(`${delay.scope} ${delay.fault.replace("_", " ")}s`, "warning",
      `found within ${duration(delay.achieved_seconds)}`, `not ${duration(delay.promised_seconds)}: reads fail or are held back`)),
    ...status.credentials.map((each) => each.remaining !== null &&
      factRow(`${each.name} credential`, "", `${countOf(each.remaining, "request")} left`)),
  );
}

/** @param {string} path */
async function ask(path) {
  const response = await fetch(path, { cache: "no-store", signal: AbortSignal.timeout(2 * refreshMs) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

async function readUsage() {
  /** @type {Map<string, Usage[]>} */
  const found = new Map();
  let after = "";
  do {
    /** @type {{rows: Usage[], next: ?string}} */
    const page = await ask(`api/v1/history/usage?since=1d&after=${after}`);
    for (const row of page.rows) {
      const key = `${row.scope} ${row.pool}`;
      if (!found.has(key)) found.set(key, []);
      found.get(key)?.push(row);
    }
    after = page.next ?? "";
  } while (after);
  usageByPool = found;
}

async function refresh() {
  try {
    /** @type {Status} */
    const status = await ask("api/v1/status");
    drawVerdict(status);
    drawNotices(status);
    fill("incidents", ...some(status.incidents, (incident) => incidentCard(incident, status)));
    drawFleet(status);
    drawVersions(status);
    drawSources(status);
    if (answeredAt === 0) document.querySelector(".linked")?.scrollIntoView({ block: "center" });
    answeredAt = Date.now();
    document.body.className = status.can_see ? "" : "blind";
  } catch {
    document.body.classList.add("stale");
    const age = answeredAt === 0 ? "" : ` What is shown is ${duration((Date.now() - answeredAt) / 1000)} old.`;
    showVerdict("unknown", "Lost the daemon", `It doesn't answer, so nothing may be watching the fleet.${age}`);
  }
}

/** @param {() => Promise<void>} step @param {number} pauseMs */
async function repeat(step, pauseMs) {
  await step();
  setTimeout(() => repeat(step, pauseMs), pauseMs);
}

repeat(refresh, refreshMs);
// A dry run has no history, and the page does without the plots.
repeat(() => readUsage().then(refresh, () => {}), 60 * refreshMs);
window.addEventListener("hashchange", refresh);
