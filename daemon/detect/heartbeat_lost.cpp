#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

using fleet::PoolView;
using fleet::RunnerView;

constexpr std::string_view kind = "heartbeat_lost";
constexpr std::size_t critical_count = 3;

// A job counts only if it was seen running after the runner went offline; else it may simply have ended.
bool is_in_mid_job(const RunnerView& view) {
  return view.job ? view.job->seen_at >= view.runner->offline_since : view.runner->busy;
}

bool is_lost(const fleet::Policy& policy, const RunnerView& view, const Finding* open) {
  const fleet::Runner& runner = *view.runner;
  if (runner.online) return false;
  const auto lasted = [&](Duration limit) { return policy.single_reading || runner.offline_for >= limit; };
  if (is_in_mid_job(view) && lasted(policy.detect.offline_after_in_job())) return true;
  if (runner.ephemeral) return false;
  // GitHub fails a lost runner's job, which doesn't bring the runner back.
  const bool was_lost = open && runner.offline_since <= open->confirmed_at - policy.detect.offline_after_in_job() &&
                        std::ranges::binary_search(open->runners, runner.name);
  return was_lost || (runner.ever_online && lasted(policy.detect.offline_after));
}

struct Loss {
  std::vector<const RunnerView*> runners;
  std::size_t ephemeral = 0;
  double share = 0;  // Of the pool's running and recent jobs.
};

Loss loss_in(const fleet::Policy& policy, const PoolView& pool, const Finding* open) {
  Loss loss;
  for (const RunnerView& view : pool.runners) {
    if (!is_lost(policy, view, open)) continue;
    loss.runners.push_back(&view);
    loss.ephemeral += view.runner->ephemeral ? 1 : 0;
  }
  // The busy runners stand in for jobs of repositories that aren't watched.
  const std::size_t jobs = std::max(pool.jobs.size(), pool.count(fleet::RunnerState::busy) + loss.ephemeral);
  if (loss.ephemeral > 0) loss.share = static_cast<double>(loss.ephemeral) / static_cast<double>(jobs);
  if (loss.share < policy.detect.lost_share) {
    std::erase_if(loss.runners, [](const RunnerView* view) { return view->runner->ephemeral; });
    loss.ephemeral = 0;
  }
  std::ranges::stable_sort(loss.runners, {}, [](const RunnerView* view) { return view->runner->offline_since; });
  return loss;
}

Severity severity_of(const fleet::Policy& policy, const Loss& loss) {
  const bool many_static = loss.runners.size() - loss.ephemeral >= critical_count;
  const bool large_share =
      loss.runners.size() >= critical_count && loss.ephemeral > 0 && loss.share >= policy.detect.lost_share_critical;
  return many_static || large_share ? Severity::critical : Severity::warning;
}

std::string impact_of(const PoolView& pool, const Finding& finding) {
  const std::size_t online = pool.runners.size() - pool.count(fleet::RunnerState::offline);
  std::string impact = online == 0 ? "No runner of this pool is online, so its jobs can't start."
                                   : fmt::format("{} of the pool's {} {} online.", online,
                                                 count_of(pool.runners.size(), "runner"), online == 1 ? "is" : "are");
  if (!finding.job_ids.empty()) {
    impact += fmt::format(" {} in {} will probably fail with \"lost communication\".",
                          count_of(finding.job_ids.size(), "job"), name_some(finding.repos, 3));
  }
  return impact;
}

Finding describe_loss(const fleet::Survey& survey, const fleet::ScopedName& name, const Loss& loss) {
  const fleet::Fleet& fleet = survey.fleet;
  Finding finding{.key = {std::string(kind), name.scope, name.name},
                  .severity = severity_of(fleet.policy, loss),
                  .pool = name.name,
                  .title = fmt::format("heartbeat loss in {}", short_name(name.name)),
                  .since = loss.runners.front()->runner->offline_since,
                  .runners_churn = loss.ephemeral > 0};
  std::vector<const fleet::Job*> jobs;
  for (const RunnerView* view : loss.runners) {
    const fleet::Runner& runner = *view->runner;
    finding.runners.push_back(runner.name);
    finding.confirmed_at = std::max(finding.confirmed_at, runner.seen_at);
    if (view->job) jobs.push_back(view->job);
    finding.evidence.push_back(fmt::format("{} has been offline since {}{}.", short_name(runner.name),
                                           readable_time(runner.offline_since),
                                           view->job ? ", in the middle of " + job_and_repo(fleet, *view->job) : ""));
  }
  sort_unique(finding.runners);
  name_jobs(finding, fleet, jobs, "Interrupted job");
  finding.links.push_back(runners_link(fleet, loss.runners.front()->list->owner));
  finding.summary =
      fmt::format("{} stopped answering in {}: {}", count_of(loss.runners.size(), "runner has", "runners have"),
                  short_name(name.name), name_some(finding.runners));
  finding.impact = impact_of(survey.pools.at(name), finding);
  finding.advice = loss.ephemeral > 0 ? "Look for evicted pods, reclaimed spot machines or out-of-memory kills in this "
                                        "pool, then re-run the jobs."
                                      : "Check that the machine is up and can reach GitHub, then its runner service: "
                                        "systemctl status 'actions.runner.*'. If it is retired, remove it from GitHub.";
  return finding;
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [name, pool] : survey.pools) {
    const Loss loss =
        loss_in(survey.fleet.policy, pool, last_finding(open, {std::string(kind), name.scope, name.name}));
    if (!loss.runners.empty() && survey.sees_runners(name.scope)) findings.push_back(describe_loss(survey, name, loss));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  if (!survey.sees_runners(last.key.scope)) return std::nullopt;
  return ending_for_offline_runners(survey, last);
}

}  // namespace

Detector heartbeat_lost() { return {kind, find, end}; }

}  // namespace runnerwatch::detect
