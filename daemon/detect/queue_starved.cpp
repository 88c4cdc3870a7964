#include "detect/wait.h"

namespace runnerwatch::detect::queue_starved {
namespace {

using fleet::Job;
using fleet::QueueView;

constexpr std::string_view kind = "queue_starved";
constexpr std::size_t most_repos_judged = 20;
constexpr int intervals_of_a_first_pass = 10;

// At a start, the repository's other runs may yet show that the job is a ghost, or who serves its labels.
bool awaits_other_runs(const fleet::Overview& overview, const Job& job) {
  const fleet::Fleet& fleet = overview.fleet;
  const fleet::Run& own = fleet.runs.at(job.run);
  // On a short budget they may not be read for an hour.
  if (overview.now > own.first_seen + intervals_of_a_first_pass * fleet.policy.interval) return false;
  return std::ranges::any_of(fleet.runs, [&](const auto& entry) {
    return entry.second.repo == own.repo && !entry.second.health.tried() && entry.second.first_seen <= own.first_seen &&
           !fleet::is_taken_for_hosted(fleet, entry.second);
  });
}

// A job that is still queued in a completed run is a ghost, and the run's status may be older than the job's.
bool awaits_its_run(const fleet::Overview& overview, const Job& job) {
  const Duration interval = overview.fleet.policy.interval;
  return overview.fleet.runs.at(job.run).listed_at < job.seen_at - 4 * interval &&
         overview.now < job.seen_at + interval / 2;
}

// Another repository's job proves nothing if it ran on that one's own runner, or on one whose group favours it.
bool served_since(const fleet::Fleet& fleet, const Finding& last) {
  const auto* history = find_in(fleet.queues, {last.key.scope, last.runs_on()});
  return history && std::ranges::any_of(history->starts, [&](const auto& entry) {
           const auto& [owner, start] = entry;
           const auto is_owner = [&name = owner](const JobRef& job) { return equal_ignoring_case(job.repo, name); };
           return start.at >= last.since && start.seen_at > last.confirmed_at &&
                  (owner.empty() ? last.cause != "group_denied" : std::ranges::any_of(last.jobs, is_owner));
         });
}

// The jobs that are fresh evidence of starvation: the oldest of each repository, since each may have other runners.
std::vector<const Job*> witnesses(const fleet::Overview& overview, const QueueView& queue, const Finding* open) {
  const fleet::Fleet& fleet = overview.fleet;
  // Where a newer run cancels the starved jobs and its own take their place, nothing has been mended.
  const bool unmended = open && !open->is_usual_congestion() && !served_since(fleet, *open);
  std::vector<const Job*> jobs;
  std::set<fleet::Id> repos;
  for (const Job* job : queue.jobs) {
    const bool counts =
        (fleet::is_overdue(fleet, *job) || (unmended && !fleet::is_overdue(fleet, *queue.jobs.front()))) &&
        overview.visibility.is_fresh(fleet.runs.at(job->run));
    if (counts && repos.size() < most_repos_judged && repos.insert(fleet.repo_of(*job).id).second) jobs.push_back(job);
  }
  return jobs;
}

// The next reading of the runners may be waited for, but not so long that the promised delay is passed.
Time decide_by(const fleet::Fleet& fleet, const Job& job, const Finding* open) {
  const Duration interval = fleet.policy.interval;
  if (open) return std::max(open->confirmed_at, fleet.started) + 3 * interval;
  return std::max(job.queued_at + fleet.thresholds(job).queue_wait + interval, fleet.started + 3 * interval);
}

std::optional<Key> incident_naming(const fleet::RunnerView& view, const OpenFindings& open) {
  const std::string& scope = view.list->scope;
  const fleet::Runner& runner = *view.runner;
  for (const Key& key : {Key{"heartbeat_lost", scope, runner.pool}, Key{"never_online", scope},
                         Key{"runner_stuck", scope, runner.pool}}) {
    const Finding* other = last_finding(open, key);
    if (other && other->names(runner.name)) return key;
  }
  return std::nullopt;
}

// Their jobs are run again, which fills the queue.
std::optional<Key> failing_runners_among(const Runners& runners, const OpenFindings& open) {
  std::optional<Key> found;
  std::size_t failing = 0;
  for (const fleet::RunnerView* view : runners) {
    const Finding* other = last_finding(open, {"runner_failing", view->list->scope, view->runner->pool});
    if (!other || !other->names(view->runner->name)) continue;
    found = other->key;
    ++failing;
  }
  return is_a_telling_share(failing, runners.size()) ? found : std::nullopt;
}

// The incident that explains why this queue has too few runners, if one does.
std::optional<Key> incident_behind(const fleet::Overview& overview, const QueueCause& cause, const Job& job,
                                   const OpenFindings& open) {
  if (cause.outdated && open.contains(*cause.outdated)) return cause.outdated;
  for (const fleet::RunnerView* view : cause.unavailable) {
    const bool is_too_old = passed_cutoff(overview, view->runner->version).has_value();
    if (is_too_old) {
      if (Key key{"runner_outdated", view->list->scope, view->runner->version->text()}; open.contains(key)) return key;
    } else if (auto key = incident_naming(*view, open)) {
      return key;
    }
  }
  // Runners that are gone can't be asked, but their pool can.
  const bool none_is_left = cause.cause == "not_scaling" || cause.cause == "no_matching_runner";
  for (const fleet::PoolEntry* pool :
       fleet::pools_serving(overview.fleet, overview.fleet.repo_of(job).scope, job.labels)) {
    const Finding* lost = last_finding(open, {"heartbeat_lost", pool->first.scope, pool->first.name});
    const auto is_named = [&](const fleet::LeaverView& each) { return lost->names(std::string(each.name)); };
    if (lost && (none_is_left || cause.cause == "all_busy") &&
        std::ranges::any_of(overview.pools.at(pool->first).leavers, is_named))
      return lost->key;
  }
  if (cause.cause == "all_busy") return failing_runners_among(cause.runners, open);
  if (!none_is_left) return std::nullopt;
  for (const char* other : {"heartbeat_lost", "pool_degraded"}) {
    if (Key key{other, job.pool.scope, job.pool.name}; open.contains(key)) return key;
  }
  return std::nullopt;
}

// Once it is taken for GitHub's doing it stays so, until GitHub is well again or the cause changes.
void put_down_to_github(Finding& finding, const Finding* last, const Finding& trouble) {
  const auto is_this_queue = [&](const Waiting& held_up) {
    return held_up.runs_on == finding.runs_on() && holds(finding.repos(), held_up.repo);
  };
  const bool was = last && last->caused_by == trouble.key && last->cause == finding.cause;
  if (!was && (!may_be_githubs_doing(finding.cause) || std::ranges::none_of(trouble.waiting, is_this_queue))) return;
  finding.caused_by = trouble.key;
}

Finding starvation(const fleet::Fleet& fleet, const Key& key, const QueueView& queue, const Job& job,
                   const QueueCause& cause) {
  const Job& oldest = *queue.jobs.front();
  Finding finding{.key = key,
                  .severity = cause.severity,
                  .pool = queue.pool,
                  .cause = cause.cause,
                  .since = oldest.queued_at,
                  .confirmed_at = job.seen_at,
                  .details = Starvation{queue.length, cause.reason.may_be_a_typo, {}, cause.is_full, cause.reason},
                  .clues = cause.clues,
                  .machines = cause.machines(),
                  .runners_owner = cause.runners.empty() ? key.scope : cause.runners.front()->list->owner};
  count_waiting(finding, fleet, queue);
  for (const fleet::RunnerView* view : cause.runners) finding.add(ref_to(*view));
  name_jobs(finding, fleet, queue.jobs);
  finding.clues.push_back(about(fleet, oldest, {queue.length == 1 ? Clue::Kind::only_job : Clue::Kind::oldest_job}));
  if (&fleet.repo_of(job) != &fleet.repo_of(oldest))
    finding.clues.push_back(about(fleet, job, {Clue::Kind::cause_is_of_repo}));
  return finding;
}

Finding conclude(const fleet::Overview& overview, const Key& key, const Job& witness, const QueueCause& cause,
                 const OpenFindings& open) {
  const Finding* last = last_finding(open, key);
  Finding finding = starvation(overview.fleet, key, overview.queues.at({key.scope, key.subject}), witness, cause);
  finding.caused_by = incident_behind(overview, cause, witness, open);
  if (finding.is_usual_congestion() || mark_as_draining(finding, overview, witness, cause, last)) return finding;
  const Finding* trouble = last_finding(open, key_of_github(overview.fleet));
  // A brownout is only a guess, and GitHub's outage is seen.
  if (trouble && (!finding.caused_by || cause.cause == "not_dispatching")) put_down_to_github(finding, last, *trouble);
  // Not knowing its cause any more is no sign that it has eased.
  if (last && finding.cause == "unknown") finding.severity = std::max(finding.severity, last->severity);
  return finding;
}

struct Judged {
  const Job* witness = nullptr;
  QueueCause cause;
};

// What was a warning stays one until its wait has fallen well below the limit.
bool stays_a_warning(const fleet::Fleet& fleet, const Job& job) {
  return !fleet::is_overdue(fleet, job) || job.confirmed_wait() >= fleet::unusual_wait(fleet, job) / 2;
}

// While GitHub fails to list the runners, which is told by itself, a usual wait shows nothing new.
bool may_be_as_full_as_usual(const fleet::Fleet& fleet, const Job& job, const QueueCause& cause) {
  const auto& failure = cause.reason.failure;
  return failure && !failure->is_refusal() && fleet::is_overdue(fleet, job) &&
         job.confirmed_wait() < fleet::unusual_wait(fleet, job);
}

// By its worst witness. Empty if it has none, or its cause can't be told yet.
std::optional<Judged> judge_queue(const fleet::Overview& overview, const QueueView& queue, const Finding* last) {
  std::optional<Judged> worst;
  for (const Job* witness : witnesses(overview, queue, last)) {
    if (!last && overview.fleet.policy.can_wait() &&
        (awaits_other_runs(overview, *witness) || awaits_its_run(overview, *witness)))
      continue;
    auto cause = why_waiting(overview, *witness, decide_by(overview.fleet, *witness, last));
    if (!cause) continue;
    if ((!last || last->is_usual_congestion()) && may_be_as_full_as_usual(overview.fleet, *witness, *cause)) continue;
    // Runners that have only just gone offline don't make a warning usual.
    if (last && last->severity > Severity::info && cause->severity == Severity::info &&
        std::ranges::any_of(cause->runners, is_offline))
      continue;
    const bool was_a_full_warning = last && last->is_a_full_queue() && !last->is_usual_congestion();
    if (was_a_full_warning && !cause->is_full && !fleet::is_overdue(overview.fleet, *witness)) continue;
    if (cause->is_full && cause->severity == Severity::info && was_a_full_warning &&
        stays_a_warning(overview.fleet, *witness)) {
      cause->severity = Severity::warning;
      cause->reason.usual_until.reset();
    }
    if (!worst || cause->severity > worst->cause.severity) worst = {witness, std::move(*cause)};
  }
  return worst;
}

// Its incident ends then, so that whoever heard of it hears that too.
bool is_back_to_usual(const Judged& now, const Finding* last) {
  return last && last->severity > Severity::info && now.cause.severity == Severity::info;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [name, queue] : overview.queues) {
    const Key key{std::string(kind), name.scope, name.name};
    const Finding* last = last_finding(open, key);
    const auto judged = judge_queue(overview, queue, last);
    if (judged && !is_back_to_usual(*judged, last))
      findings.push_back(conclude(overview, key, *judged->witness, judged->cause, open));
  }
  return findings;
}

// A stored incident can be named after a label with a run's id in it.
std::optional<std::string> new_queue_of(const fleet::Fleet& fleet, const Finding& last) {
  const auto ids = last.job_ids();
  for (const auto& [_, run] : fleet.runs) {
    const Job* job = ids.empty() ? nullptr : find_in(run.jobs, ids.front());
    if (job && !job->labels.empty() && fleet::runs_on(*job) != last.runs_on()) return fleet::runs_on(*job);
  }
  return std::nullopt;
}

bool is_held_by_matrix(const fleet::Fleet& fleet, const Finding& last) {
  return std::ranges::any_of(last.jobs, [&](const JobRef& named) {
    const Job* job = fleet.find_job(named.run, named.id);
    return job && job->held_by_matrix;
  });
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const fleet::Fleet& fleet = overview.fleet;
  const QueueView* queue = find_in(overview.queues, {last.key.scope, last.runs_on()});
  if (const auto judged = queue ? judge_queue(overview, *queue, &last) : std::nullopt;
      judged && is_back_to_usual(*judged, &last)) {
    return Ending{Resolution::recovered, Ending::Why::as_full_as_usual};
  }
  if (queue && (fleet::is_overdue(fleet, *queue->jobs.front()) || !served_since(fleet, last))) return std::nullopt;
  if (const auto other = new_queue_of(fleet, last))
    return Ending{Resolution::unwatched, Ending::Why::other_queue, {*other}};
  if (!queue && is_held_by_matrix(fleet, last)) return Ending{Resolution::unwatched, Ending::Why::held_by_matrix};
  if (served_since(fleet, last)) {
    return Ending{Resolution::recovered};
  }
  const bool watched = std::ranges::any_of(last.jobs, [&](const JobRef& job) {
    const fleet::Repo* repo = find_in(fleet.repos, job.repo_id);
    return repo && !repo->health.refused();
  });
  if (!watched) {
    return Ending{Resolution::unwatched, Ending::Why::repos_out_of_reach};
  }
  return Ending{Resolution::jobs_cancelled};
}

// The waits of an overloaded pool come and go around the limit.
Duration time_to_settle(const fleet::Policy& policy, const Finding& last) {
  return last.is_a_full_queue() ? 3 * policy.thresholds({last.key.scope, last.pool}).queue_wait : Duration{};
}

}  // namespace

// Without the runners, only its cause is unknown.
Detector detector() {
  return {.kind = kind, .needs = needs_jobs, .find = find, .end = end, .time_to_settle = time_to_settle};
}

}  // namespace runnerwatch::detect::queue_starved
