// The daemon's JSON, as far as the page uses it.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {(status: Status, ...parts: string[]) => Promise<{title: string, nodes: Child[], anchor?: string}>} View
 *
 * @typedef {{id: number, run_id: ?number, repo: ?string, name: ?string, url: ?string, runner: ?string}} JobRef
 * @typedef {{id: string, kind: string, severity: string, scope: string, pool: ?string, cause: ?string, title: string,
 *   summary: string, impact: string, evidence: string[], advice: string, since: string, silenced: boolean, state: string,
 *   clear_since: ?string, caused_by: ?string, story: string, runs_on: ?string, runners: string[], jobs: JobRef[],
 *   ended_unseen: boolean, actions_taken: ?string, resolved_at: ?string, resolution: ?string, outcome: ?string, links: {title: string, url: string}[],
 *   owner: ?string, acknowledged_by: ?string, host_causes: {runner: string, cause: string, detail: string}[]}} Incident
 * @typedef {{at: string, kind: string, text: string, receiver: ?string, of_story: boolean}} TimelineEntry
 * @typedef {Incident & {timeline: TimelineEntry[], failed_job_ids: number[]}} WholeIncident
 * @typedef {{id: string, kind: string, severity: string, scope: string, pool: ?string, summary: string, since: string,
 *   seconds: number, resolution: ?string, ended_unseen: boolean, story?: string, incidents_in_story?: number}} IncidentLine
 * @typedef {Omit<IncidentLine, "since" | "seconds"> & {since_ms: number, ended_ms: number}} PastIncident
 *
 * @typedef {{scope: string, name: string, ephemeral: boolean, inferred: boolean, unknown: number, drained: number, idle: number,
 *   busy: number, offline: number, missing: number, title: string, min_online: number, versions: Record<string, number>}} Pool
 * @typedef {{scope: string, pool: string, runs_on: string, jobs: number, oldest_wait_seconds: number,
 *   queue_wait_seconds: number, busy_wait_seconds: number, usual_wait_seconds: ?number, is_usual: boolean,
 *   served_by: {scope: string, name: string}[]}} Queue
 * @typedef {{scope: string, source: string, up: boolean, read_once: boolean, age_seconds: ?number,
 *   oldest_age_seconds: ?number, error: ?string, advice: ?string, late_seconds: number, runners?: ?number,
 *   matched_runners?: ?number, unread: {name: string, error: string, hides_something: boolean}[]}} Source
 * @typedef {{now: string, can_see: boolean, headline: string, tone: string, problems: string[], dry_run: boolean, incidents: Incident[], pools: Pool[], queues: Queue[], sources: Source[],
 *   delays: {scope: string, fault: string, promised_seconds: number, achieved_seconds: number}[],
 *   versions: {latest: ?string, cutoffs: Record<string, string>}, credentials: {name: string, remaining: ?number}[],
 *   receivers: {name: string, error: ?string, pending: number}[], daemon: Record<string, ?string>,
 *   drained: Drain[], may: Record<string, boolean>}} Status
 * @typedef {{runner: string, reason: string, by: string, since: string, until: ?string}} Drain
 * @typedef {{id: string, at: string, action: string, target: string, by: string, reason: string, outcome: string,
 *   detail: string, is_over: boolean}} Action
 *
 * @typedef {{name: string, scope: string, list: string, pool: string, pool_title: string, state: string, since: string, version: ?string,
 *   ephemeral: boolean, labels: string[], seen_at: string, read_error: ?string, job: ?JobRef,
 *   job_seen_at: ?string, drained: ?Drain, health: ?Health}} Runner
 * @typedef {{repo: ?string, name: string, jobs: number, failed: number, seconds: ?number} &
 *   Record<`${"peer" | "earlier"}_${"jobs" | "failed" | "seconds"}`, number>} KindOfJob
 * @typedef {{state: string, kinds_of_job: number, by_job: KindOfJob[]}} PoolHealth
 * @typedef {PoolHealth & {jobs: number, failed: number, peer_jobs: number, peer_failed: number, pace: ?number}} Health
 * @typedef {JobRef & {status: string, workflow: ?string, scope: string, pool: string, runs_on: string, since: string,
 *   runner_is_offline: boolean, seen_at: string}} Job
 * @typedef {Job & {wait_seconds: number, queue_wait_seconds: number, is_usual: boolean, cause: string, reason: string, evidence: string[],
 *   advice: ?string, older_jobs: number, older_rivals: number, unknown_holders: number, held_by_runs: number,
 *   held_by: {run_id: number, repo: string, workflow: ?string, url: string, runners: number}[]}} WaitingJob
 * @typedef {JobRef & {conclusion: string, cause: ?string, blame: ?string, started_ms: ?number, ended_ms: number}} PastJob
 * @typedef {{id: number, run_id: number, name: string, workflow: ?string, url: string, runner: ?string, conclusion: ?string, step: ?string,
 *   wait_seconds: ?number, cause: string, blame: string, confidence: string, reason: string, evidence: string[],
 *   advice: ?string}} ExplainedJob
 *
 * @typedef {{jobs: number, runner_hours: number, cost: ?number, unpriced_hours: number, median_wait_seconds: ?number,
 *   p95_wait_seconds: ?number, mean_run_seconds: ?number, failed_jobs: number, failure_rate: ?number}} Bill
 * @typedef {Bill & {started_in_time: ?number, lost_jobs: number, unjudged_jobs: number, lost_runner_hours: number}} Totals
 * @typedef {Bill & {availability: ?number, started_in_time: ?number}} Service
 * @typedef {Service & {scope: string, name: string, utilisation: ?number, queue_wait_seconds: number, before: Service,
 *   sizing: {advice: string, runners: ?number}}} ReportedPool
 * @typedef {{from: string, to: string, scopes: string[], has_jobs: boolean, lacks_jobs: boolean, being_filled: boolean, unread_runs: number,
 *   watched: boolean}} Gap
 * @typedef {{observed_seconds: number, waits_are_estimated: boolean, gaps: Gap[], totals: Totals, stored: boolean,
 *   reruns: {jobs: number, passed: number, undecided: number, only_since: ?string},
 *   before: Totals & {gaps: Gap[], is_comparable: boolean},
 *   pools: ReportedPool[], repos: (Bill & {name: string})[], workflows: (Bill & {repo: string, workflow: ?string})[],
 *   days: (Bill & {day: string, lost_runner_hours: number})[], losses: {cause: string, jobs: ?number, runner_hours: number}[],
 *   failing_runners: {name: string, pool_title: string, jobs: number, failed: number, share: number, share_in_pool: number}[],
 *   dead_runners: {name: string, scope: string, pool_title: string, offline_since: string, ever_seen_online: boolean}[]}} Report
 */

export {};
