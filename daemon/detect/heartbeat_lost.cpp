#include "detect/losses.h"
#include "detect/parts.h"

namespace runnerwatch::detect::heartbeat_lost {
namespace {

using fleet::PoolView;

constexpr std::string_view kind = "heartbeat_lost";
constexpr std::size_t critical_count = 3;

std::size_t count_ephemeral(const std::vector<Loss>& losses) { return std::ranges::count_if(losses, &Loss::ephemeral); }

// Of the pool's running and recent jobs.
double lost_share(const PoolView& pool, const std::vector<Loss>& losses) {
  const std::size_t lost = count_ephemeral(losses);
  // The busy runners stand in for jobs of repositories that aren't watched.
  const std::size_t jobs = std::max(pool.jobs.size(), pool.count(fleet::RunnerState::busy) + lost);
  return lost == 0 ? 0 : static_cast<double>(lost) / static_cast<double>(jobs);
}

bool is_above_the_usual(const fleet::Overview& overview, const fleet::ScopedName& name, const std::vector<Loss>& losses,
                        const Finding* open) {
  const fleet::Thresholds& thresholds = overview.fleet.policy.thresholds(name);
  const double share = lost_share(overview.pools.at(name), losses);
  // It ends at half the share at which it opens, so that a pool near the line doesn't open and close all day.
  if (open && open->churns()) return share >= thresholds.lost_share / 2;
  // When a pool falls quiet, the share of an old loss grows by itself.
  const auto is_news = [&](const Loss& loss) {
    return !loss.job || loss.job->diagnosed_at >= overview.now - thresholds.failure_window / 3;
  };
  return share >= thresholds.lost_share && std::ranges::any_of(losses, is_news);
}

Severity severity_of(const fleet::Overview& overview, const fleet::ScopedName& name, const std::vector<Loss>& losses) {
  const PoolView& pool = overview.pools.at(name);
  const fleet::PoolRule* rule = overview.fleet.policy.rule_of(name);
  const std::size_t ephemeral = count_ephemeral(losses);
  const bool many_static = losses.size() - ephemeral >= critical_count;
  const bool large_share = losses.size() >= critical_count && ephemeral > 0 &&
                           lost_share(pool, losses) >= overview.fleet.policy.thresholds(name).lost_share_critical;
  const bool too_few = rule && pool.runners.size() - pool.count(fleet::RunnerState::offline) < rule->min_online &&
                       !rule->is_off(overview.now);
  return many_static || large_share || too_few ? Severity::critical : Severity::warning;
}

// Lost jobs age out of `failure_window` whether or not anything was mended. Only jobs that pass show that.
bool stays_critical(const fleet::Overview& overview, const fleet::ScopedName& name, const Finding& now,
                    const Finding& last) {
  if (last.severity != Severity::critical || (!last.churns() && !last.as<HeartbeatLoss>()->from_past_jobs))
    return false;
  const auto passed = std::ranges::count_if(overview.pools.at(name).jobs, [&](const fleet::Job* job) {
    return job->conclusion == "success" && job->started > last.since;
  });
  return static_cast<double>(now.runners.size()) >=
         static_cast<double>(passed) * overview.fleet.policy.thresholds(name).lost_share_critical;
}

Clue clue_of(const fleet::Fleet& fleet, const Loss& loss) {
  using enum Clue::Kind;
  Clue clue{.kind = vanished_in_job, .at = loss.since};
  if (loss.job && fleet::lost_its_runner(*loss.job))
    clue.kind = loss.job->cause == "runner_shutdown" ? shut_down_in_job : lost_communication;
  if (loss.offline) clue.kind = offline_since;
  if (loss.left) clue.kind = left_the_list;
  return loss.job ? about(fleet, *loss.job, clue) : clue;
}

// Gives the finding the machines that are to be looked at.
HeartbeatLoss::How how_lost(Finding& finding, const fleet::Fleet& fleet, const std::vector<Loss>& losses) {
  using enum HeartbeatLoss::How;
  if (!losses.empty() && std::ranges::all_of(losses, &Loss::left)) return all_left_the_list;
  for (const Loss& loss : losses) {
    if (loss.offline && !loss.ephemeral) finding.machines.add(*loss.offline->runner);
  }
  if (!finding.machines.are_autoscaled) return static_runners_offline;
  for (const Loss& loss : losses) {
    if (loss.job) finding.machines.add(fleet, *loss.job);
  }
  const auto has_vanished = [&](const Loss& loss) { return loss.job && !fleet.runner_of(*loss.job); };
  return std::ranges::all_of(losses, has_vanished) ? all_vanished_in_jobs : jobs_interrupted;
}

// What the `earlier` finding names stays lost.
Finding loss_in(const fleet::Overview& overview, const fleet::ScopedName& name, const std::vector<Loss>& losses,
                const Finding* earlier) {
  const fleet::Fleet& fleet = overview.fleet;
  Finding finding = pool_finding(overview, kind, name);
  finding.severity = severity_of(overview, name, losses);
  HeartbeatLoss& details = finding.details.emplace<HeartbeatLoss>();
  details.from_past_jobs = std::ranges::none_of(losses, [](const Loss& loss) { return loss.offline || loss.left; });
  std::vector<const fleet::Job*> jobs;
  for (const Loss& loss : losses) {
    if (loss.left) {
      name_runner(finding, {loss.runner, loss.left->leaver->id, loss.left->list->owner}, loss.since,
                  clue_of(fleet, loss));
      continue;
    }
    RunnerRef runner = loss.offline ? ref_to(*loss.offline) : ref_to_runner_of(fleet, *loss.job);
    runner.lost = loss.offline
                      ? fleet::window_of_offline_runner(fleet.policy, name, *loss.offline->runner, loss.offline->job)
                      : fleet::window_of_lost_job(fleet.policy, *loss.job);
    name_runner(finding, std::move(runner), loss.since, clue_of(fleet, loss));
    if (loss.job) jobs.push_back(loss.job);
  }
  name_jobs(finding, fleet, jobs);
  if (!losses.empty()) {
    finding.onset = losses[losses.size() / 2].since;
    details.latest_loss = losses.back().since;
  }
  if (earlier) {
    for (const RunnerRef& runner : earlier->runners) {
      if (runner.ephemeral) finding.add(runner);
    }
    for (const JobRef& job : earlier->jobs) finding.add(job);
  }
  details.how = how_lost(finding, fleet, losses);
  // One that has only just gone offline may be back in a moment.
  details.pool_is_down =
      !finding.churns() && std::ranges::all_of(overview.pools.at(name).runners, [&](const auto& view) {
        return view.runner->offline() && (finding.names(view.runner->name) || !view.runner->presence.ever_online);
      });
  return finding;
}

using Queues = std::vector<const fleet::QueueView*>;

// The queues that only pools with no runner online serve, whether or not their jobs are overdue yet.
std::map<fleet::ScopedName, Queues> stranded_queues(const fleet::Overview& overview) {
  std::map<fleet::ScopedName, Queues> by_pool;
  const auto is_dark = [&](const fleet::PoolEntry* pool) { return overview.pools.at(pool->first).online() == 0; };
  for (const auto& [_, queue] : overview.queues) {
    const fleet::Job& job = *queue.jobs.front();
    const auto pools = fleet::pools_serving(overview.fleet, overview.fleet.repo_of(job).scope, job.labels);
    if (!pools.empty() && std::ranges::all_of(pools, is_dark)) by_pool[pools.front()->first].push_back(&queue);
  }
  return by_pool;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  std::optional<std::map<fleet::ScopedName, Queues>> stranded;
  for (const auto& [name, pool] : overview.pools) {
    const Finding* last = last_finding(open, {std::string(kind), name.scope, name.name});
    std::vector<Loss> losses = losses_in(overview, name, last);
    if (!is_above_the_usual(overview, name, losses, last))
      std::erase_if(losses, [](const Loss& loss) { return loss.ephemeral; });
    add_missed_leavers(losses, overview, name, open);
    if (losses.empty() && !last) continue;
    const bool is_dark = pool.online() == 0;
    if (is_dark && !stranded) stranded = stranded_queues(overview);
    const Queues* queues = is_dark ? find_in(*stranded, name) : nullptr;
    // Its lost runners leave the list and their jobs age, but while none takes their place nothing has been mended.
    const Finding* unmended = is_dark && last && last->churns() ? last : nullptr;
    if (losses.empty() && !(unmended && queues)) continue;
    Finding& finding = findings.emplace_back(loss_in(overview, name, losses, unmended));
    if (last && stays_critical(overview, name, finding, *last)) finding.severity = Severity::critical;
    for (const fleet::QueueView* queue : queues ? *queues : Queues()) count_waiting(finding, overview.fleet, *queue);
  }
  return findings;
}

// The runners were only out of touch: their jobs went on.
bool jobs_survived(const fleet::Overview& overview, const PoolView& pool, const Finding& last) {
  const auto survived = std::ranges::count_if(pool.jobs, [&](const fleet::Job* job) {
    const fleet::Runner* runner = overview.fleet.runner_of(*job);
    const bool goes_on =
        job->status == fleet::JobStatus::running && runner && (runner->online || runner->works_offline());
    const bool ended_by_itself =
        job->conclusion == "success" || job->cause == "job_failed" || job->cause == "unknown_error";
    return (goes_on || ended_by_itself) && last.has_job(job->id);
  });
  return survived > 0 && survived == std::ssize(last.job_ids());
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const auto registered = still_registered(overview, last);
  // As when the state has lost how long it has been offline.
  const auto is_still_away = [&](const fleet::RunnerView* view) {
    const fleet::Runner& runner = *view->runner;
    return runner.offline() && !runner.ephemeral && !runner.presence.ever_online && runner.pool == last.pool;
  };
  if (any_has_unknown_status(registered) || std::ranges::any_of(registered, is_still_away)) return std::nullopt;
  const fleet::ScopedName name{last.key.scope, last.pool};
  const PoolView* pool = find_in(overview.pools, name);
  if (last.churns() && pool && jobs_survived(overview, *pool, last)) {
    return Ending{Resolution::recovered, Ending::Why::jobs_went_on};
  }
  const bool past = last.churns() || (last.as<HeartbeatLoss>()->from_past_jobs && !registered.empty());
  if (!past) return ending_for_offline_runners(overview, last);
  const bool some_remain = pool && !losses_in(overview, name, &last).empty();
  return Ending{Resolution::window_passed, some_remain ? Ending::Why::some_are_still_lost : Ending::Why::plain};
}

Needs needs(const Finding& finding) {
  using enum fleet::Source;
  if (finding.as<HeartbeatLoss>()->from_past_jobs) return {.always = {jobs}, .to_end = {runners}};
  return finding.jobs.empty() ? Needs{.always = {runners}} : Needs{.always = {runners}, .to_end = {jobs}};
}

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::heartbeat_lost
