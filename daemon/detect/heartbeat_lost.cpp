#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"
#include "detect/losses.h"
#include "detect/machines.h"

namespace runnerwatch::detect {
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

bool is_above_the_usual(const fleet::Survey& survey, const fleet::ScopedName& name, const std::vector<Loss>& losses,
                        const Finding* open) {
  const fleet::Thresholds& thresholds = survey.fleet.policy.thresholds(name);
  const double share = lost_share(survey.pools.at(name), losses);
  // It ends at half the share at which it opens, so that a pool near the line doesn't open and close all day.
  if (open && open->churns()) return share >= thresholds.lost_share / 2;
  // When a pool falls quiet, the share of an old loss grows by itself.
  const auto is_news = [&](const Loss& loss) {
    return !loss.job || loss.job->diagnosed_at >= survey.now - thresholds.failure_window / 3;
  };
  return share >= thresholds.lost_share && std::ranges::any_of(losses, is_news);
}

Severity severity_of(const fleet::Survey& survey, const fleet::ScopedName& name, const std::vector<Loss>& losses) {
  const PoolView& pool = survey.pools.at(name);
  const fleet::PoolRule* rule = survey.fleet.policy.rule_of(name);
  const std::size_t ephemeral = count_ephemeral(losses);
  const bool many_static = losses.size() - ephemeral >= critical_count;
  const bool large_share = losses.size() >= critical_count && ephemeral > 0 &&
                           lost_share(pool, losses) >= survey.fleet.policy.thresholds(name).lost_share_critical;
  const bool too_few = rule && pool.runners.size() - pool.count(fleet::RunnerState::offline) < rule->min_online &&
                       !rule->is_off(survey.now);
  return many_static || large_share || too_few ? Severity::critical : Severity::warning;
}

// Lost jobs age out of `failure_window` whether or not anything was mended. Only jobs that pass show that.
bool stays_critical(const fleet::Survey& survey, const fleet::ScopedName& name, const Finding& now,
                    const Finding& last) {
  if (last.severity != Severity::critical || (!last.churns() && !last.as<HeartbeatLoss>()->from_past_jobs))
    return false;
  const auto passed = std::ranges::count_if(survey.pools.at(name).jobs, [&](const fleet::Job* job) {
    return job->conclusion == "success" && job->started > last.since;
  });
  return static_cast<double>(now.runners.size()) >=
         static_cast<double>(passed) * survey.fleet.policy.thresholds(name).lost_share_critical;
}

std::string impact_of(const PoolView& pool, const Finding& finding) {
  std::vector<std::string> sentences;
  const auto& jobs = finding.jobs;
  const auto tell_of = [&](bool JobRef::* is_so, std::string_view fate) {
    std::vector<std::string> repos;
    for (const JobRef& job : jobs) {
      if (job.*is_so) repos.push_back(job.repo);
    }
    const std::size_t count = repos.size();
    if (count == 0) return;
    sort_unique(repos);
    sentences.push_back(fmt::format("{}{} in {} {}.", jobs.size() < Finding::most_jobs ? "" : "At least ",
                                    count_of(count, "job"), name_some(repos, 3), fate));
  };
  tell_of(&JobRef::failed, "failed through no fault of the change");
  tell_of(&JobRef::is_running, "will probably fail with \"lost communication\"");
  if (finding.churns() && pool.online() > 0) {
    sentences.push_back(fmt::format("The pool has {} running or recent.",
                                    count_of(std::max(pool.jobs.size(), finding.runners.size()), "job")));
  } else if (pool.online() == 0) {
    sentences.emplace_back(finding.churns() ? "No runner of this pool is online."
                                            : "No runner of this pool is online, so its jobs can't start.");
  } else {
    sentences.push_back(fmt::format("{} of the pool's {} {} online.", pool.online(),
                                    count_of(pool.runners.size(), "runner"), pool.online() == 1 ? "is" : "are"));
  }
  return join(sentences, " ");
}

std::string evidence_of(const fleet::Fleet& fleet, const Loss& loss) {
  const std::string job = loss.job ? job_and_repo(fleet, *loss.job) : "";
  const std::string time = readable_time(loss.since);
  if (loss.left)
    return fmt::format("left GitHub's list at about {}, and jobs now wait for the runners that remain", time);
  if (loss.offline)
    return fmt::format("has been offline since {}{}", time, loss.job ? ", in the middle of " + job : "");
  if (loss.job && fleet::lost_its_runner(*loss.job)) {
    return fmt::format("{} during {}, which ended at {}",
                       loss.job->cause == "runner_shutdown" ? "was shut down" : "lost communication", job, time);
  }
  return fmt::format("vanished at about {}, in the middle of {}", time, job);
}

std::string advice_for(const fleet::Survey& survey, const fleet::ScopedName& name, const std::vector<Loss>& losses) {
  if (!losses.empty() && std::ranges::all_of(losses, &Loss::left)) {
    return "Find what removed these runners, such as a container that restarted and couldn't register with its old "
           "token, and register them again. If they were retired on purpose, the pool is now too small.";
  }
  Machines dead;
  Machines interrupted;
  bool all_vanished = true;
  for (const Loss& loss : losses) {
    if (loss.offline && !loss.ephemeral) dead.add(*loss.offline->runner);
    if (loss.job) interrupted.add(survey.fleet, *loss.job);
    all_vanished = all_vanished && loss.job && !survey.fleet.runner_of(*loss.job);
  }
  if (!dead.autoscaled()) {
    return fmt::format(
        "Check that the machine is up and can reach GitHub, then {}. If it is retired, remove it from GitHub.",
        dead.service());
  }
  if (!interrupted.autoscaled() && all_vanished) {
    return "Find what removed the runner in mid-job: a person, a reclaimed spot machine, or an autoscaler that deletes "
           "busy machines. Then re-run the jobs.";
  }
  if (!interrupted.autoscaled()) {
    return fmt::format(
        "Look in {} at that time for a reboot, an out-of-memory kill or a network fault, then re-run the jobs.",
        interrupted.system_log());
  }
  const fleet::Pool* pool = survey.pools.at(name).pool;
  return fmt::format("Look for {}, reclaimed spot machines or out-of-memory kills in this pool, then re-run the jobs.",
                     pool && pool->has_scale_set ? "evicted pods" : "an autoscaler that deletes busy machines");
}

// What the `earlier` finding names stays lost.
Finding describe_loss(const fleet::Survey& survey, const fleet::ScopedName& name, const std::vector<Loss>& losses,
                      const Finding* earlier) {
  const fleet::Fleet& fleet = survey.fleet;
  Finding finding = pool_finding(survey, kind, name, "heartbeat loss");
  finding.severity = severity_of(survey, name, losses);
  HeartbeatLoss& details = finding.details.emplace<HeartbeatLoss>();
  details.from_past_jobs = std::ranges::none_of(losses, [](const Loss& loss) { return loss.offline || loss.left; });
  std::vector<const fleet::Job*> jobs;
  for (const Loss& loss : losses) {
    if (loss.left) {
      name_runner(finding, {loss.runner, loss.left->leaver->id, loss.left->list->owner}, loss.since,
                  evidence_of(fleet, loss));
      continue;
    }
    RunnerRef runner = loss.offline ? ref_to(*loss.offline) : ref_to_runner_of(fleet, *loss.job);
    runner.lost = loss.offline
                      ? fleet::window_of_offline_runner(fleet.policy, name, *loss.offline->runner, loss.offline->job)
                      : fleet::window_of_lost_job(fleet.policy, *loss.job);
    name_runner(finding, std::move(runner), loss.since, evidence_of(fleet, loss));
    if (loss.job) jobs.push_back(loss.job);
  }
  name_jobs(finding, fleet, jobs, "Interrupted job");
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
  const std::size_t count = finding.runners.size();
  std::string lost = count_of(count, "runner has stopped answering", "runners have stopped answering");
  if (std::ranges::all_of(losses, &Loss::left))
    lost = count_of(count, "runner is no longer registered", "runners are no longer registered");
  if (details.from_past_jobs) lost = count_of(count, "runner was lost in mid-job", "runners were lost in mid-job");
  finding.summary = lost + place_and_runners(finding, finding.churns() ? 2 : 5);
  finding.impact = impact_of(survey.pools.at(name), finding);
  finding.advice = advice_for(survey, name, losses);
  // One that has only just gone offline may be back in a moment.
  details.pool_is_down = !finding.churns() && std::ranges::all_of(survey.pools.at(name).runners, [&](const auto& view) {
    return view.runner->offline() && (finding.names(view.runner->name) || !view.runner->presence.ever_online);
  });
  return finding;
}

using Queues = std::vector<const fleet::QueueView*>;

// The queues that only pools with no runner online serve, whether or not their jobs are overdue yet.
std::map<fleet::ScopedName, Queues> stranded_queues(const fleet::Survey& survey) {
  std::map<fleet::ScopedName, Queues> by_pool;
  const auto is_dark = [&](const fleet::PoolEntry* pool) { return survey.pools.at(pool->first).online() == 0; };
  for (const auto& [_, queue] : survey.queues) {
    const fleet::Job& job = *queue.jobs.front();
    const auto pools = fleet::pools_serving(survey.fleet, survey.fleet.repo_of(job), job.labels);
    if (!pools.empty() && std::ranges::all_of(pools, is_dark)) by_pool[pools.front()->first].push_back(&queue);
  }
  return by_pool;
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  std::vector<Finding> findings;
  std::optional<std::map<fleet::ScopedName, Queues>> stranded;
  for (const auto& [name, pool] : survey.pools) {
    const Finding* last = last_finding(open, {std::string(kind), name.scope, name.name});
    std::vector<Loss> losses = losses_in(survey, name, last);
    if (!is_above_the_usual(survey, name, losses, last))
      std::erase_if(losses, [](const Loss& loss) { return loss.ephemeral; });
    add_missed_leavers(losses, survey, name, open);
    if (losses.empty() && !last) continue;
    const bool is_dark = pool.online() == 0;
    if (is_dark && !stranded) stranded = stranded_queues(survey);
    const Queues* queues = is_dark ? find_in(*stranded, name) : nullptr;
    // Its lost runners leave the list and their jobs age, but while none takes their place nothing has been mended.
    const Finding* unmended = is_dark && last && last->churns() ? last : nullptr;
    if (losses.empty() && !(unmended && queues)) continue;
    Finding& finding = findings.emplace_back(describe_loss(survey, name, losses, unmended));
    if (last && stays_critical(survey, name, finding, *last)) finding.severity = Severity::critical;
    for (const fleet::QueueView* queue : queues ? *queues : Queues()) count_waiting(finding, survey.fleet, *queue);
  }
  return findings;
}

// The runners were only out of touch: their jobs went on.
bool jobs_survived(const fleet::Survey& survey, const PoolView& pool, const Finding& last) {
  const auto survived = std::ranges::count_if(pool.jobs, [&](const fleet::Job* job) {
    const fleet::Runner* runner = survey.fleet.runner_of(*job);
    const bool goes_on =
        job->status == fleet::JobStatus::running && runner && (runner->online || runner->works_offline());
    const bool ended_by_itself = job->conclusion == "success" || job->cause == "job_failed";
    return (goes_on || ended_by_itself) && last.has_job(job->id);
  });
  return survived > 0 && survived == std::ssize(last.job_ids());
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const auto registered = still_registered(survey, last);
  // As when the state has lost how long it has been offline.
  const auto is_still_away = [&](const fleet::RunnerView* view) {
    const fleet::Runner& runner = *view->runner;
    return runner.offline() && !runner.ephemeral && !runner.presence.ever_online && runner.pool == last.pool;
  };
  if (any_has_unknown_status(registered) || std::ranges::any_of(registered, is_still_away)) return std::nullopt;
  const fleet::ScopedName name{last.key.scope, last.pool};
  const PoolView* pool = find_in(survey.pools, name);
  if (last.churns() && pool && jobs_survived(survey, *pool, last)) {
    return Ending{Resolution::recovered, "The runners answered again, and their jobs went on."};
  }
  const bool past = last.churns() || (last.as<HeartbeatLoss>()->from_past_jobs && !registered.empty());
  if (!past) return ending_for_offline_runners(survey, last);
  const bool some_remain = pool && !losses_in(survey, name, &last).empty();
  return Ending{
      Resolution::window_passed,
      fmt::format("{} in {} in the last {}. That doesn't show {}, and the failed jobs still need re-running.",
                  some_remain ? "No more than the usual share of runners was lost" : "No more runners were lost",
                  pool_in_words(last), describe(survey.fleet.policy.thresholds(name).failure_window),
                  last.host_causes.empty() ? "why they were lost" : "that the cause is gone")};
}

Needs needs(const Finding& finding) {
  using enum fleet::Source;
  if (finding.as<HeartbeatLoss>()->from_past_jobs) return {.always = {jobs}, .to_end = {runners}};
  return finding.jobs.empty() ? Needs{.always = {runners}} : Needs{.always = {runners}, .to_end = {jobs}};
}

}  // namespace

Detector heartbeat_lost() {
  return {.kind = kind, .trouble = "heartbeat loss", .needs = needs, .find = find, .end = end};
}

}  // namespace runnerwatch::detect
