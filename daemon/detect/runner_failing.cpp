#include <span>

#include "detect/detector.h"
#include "detect/parts.h"

namespace runnerwatch::detect::runner_failing {
namespace {

using fleet::FailedJob;

constexpr std::string_view kind = "runner_failing";
constexpr std::size_t failures_that_renew_a_streak = 3;

bool others_pass(const fleet::Fleet& fleet, const fleet::Runner& runner, const FailedJob& failure) {
  return !failure.peers_failed_too && fleet::peers_pass(fleet, failure.kind, runner.name);
}

bool is_a_streak(const fleet::Fleet& fleet, const fleet::Runner& runner, std::span<const FailedJob> failures) {
  judge::RowOfFailures row{failures.size()};
  for (const FailedJob& failure : failures) {
    if (others_pass(fleet, runner, failure)) row.that_others_pass.push_back({failure.kind, failure.run});
  }
  return fleet.policy.tuning.failing.holds_for(row);
}

// After a streak that has been told and has aged out, the runner may have been mended. A failure or two don't deny
// that.
bool has_a_new_streak(const fleet::Fleet& fleet, const fleet::Runner& runner, Duration window) {
  const std::span<const FailedJob> all(runner.record.failures);
  for (std::size_t since = 1; since < std::min(all.size(), failures_that_renew_a_streak); ++since) {
    const auto earlier = all.first(all.size() - since);
    if (all[earlier.size()].at - earlier.back().at > window && is_a_streak(fleet, runner, earlier)) return false;
  }
  return is_a_streak(fleet, runner, all);
}

// A row goes on through a quiet spell, though its incident ends. The next incident begins after that.
Time start_of_trouble(const fleet::Fleet& fleet, const fleet::Runner& runner, Duration window) {
  const std::span<const FailedJob> all(runner.record.failures);
  for (std::size_t next = all.size() - 1; next > 0; --next) {
    if (all[next].at - all[next - 1].at > window && is_a_streak(fleet, runner, all.first(next))) return all[next].at;
  }
  return all.front().at;
}

Clue clue_of_streak(const fleet::Fleet& fleet, const fleet::Runner& runner) {
  const auto& kept = runner.record.failures;
  const auto sound =
      std::ranges::count_if(kept, [&](const FailedJob& each) { return others_pass(fleet, runner, each); });
  return {.kind = sound == std::ssize(kept) ? Clue::Kind::fails_what_others_pass : Clue::Kind::fails_in_a_row,
          .count = static_cast<std::size_t>(sound),
          .total = kept.size() + runner.record.earlier_failures};
}

std::optional<Symptom> examine(const fleet::Overview& overview, const fleet::RunnerView& view,
                               const OpenFindings& open) {
  const fleet::Runner& runner = *view.runner;
  if (runner.record.failures.empty() || runner.ephemeral) return std::nullopt;
  const fleet::ScopedName pool{view.list->scope, runner.pool};
  const Duration window = overview.fleet.policy.thresholds(pool).failure_window;
  const Time horizon = overview.now - window;
  const FailedJob& latest = runner.record.failures.back();
  if (latest.at < horizon) return std::nullopt;

  const bool disk_full = std::ranges::any_of(
      runner.record.failures, [&](const FailedJob& each) { return each.cause == "disk_full" && each.at >= horizon; });
  const Finding* last = last_finding(open, {std::string(kind), pool.scope, pool.name});
  const bool goes_on = last && last->names(runner.name) && runner.record.last_success < last->since;
  if (!disk_full && !goes_on && !has_a_new_streak(overview.fleet, runner, window)) return std::nullopt;

  Symptom symptom{start_of_trouble(overview.fleet, runner, window),
                  disk_full ? Clue{Clue::Kind::has_a_full_disk} : clue_of_streak(overview.fleet, runner)};
  symptom.clue.repo = latest.repo;
  symptom.clue.job = latest.name;
  for (const FailedJob& failure : runner.record.failures)
    symptom.jobs.push_back(
        {failure.id, failure.run, failure.repo, failure.name, failure.url, runner.name, true, false, failure.repo_id});
  return symptom;
}

std::optional<Finding> full_disks(const fleet::Overview& overview, const fleet::ScopedName& name,
                                  const fleet::PoolView& pool) {
  std::vector<const fleet::Job*> jobs;
  std::ranges::copy_if(pool.jobs, std::back_inserter(jobs),
                       [](const fleet::Job* job) { return job->runner_ephemeral && job->cause == "disk_full"; });
  if (jobs.size() < overview.fleet.policy.tuning.full_ephemeral_disks) return std::nullopt;
  Finding finding = pool_finding(overview, kind, name);
  for (const fleet::Job* job : jobs)
    name_runner(finding, ref_to_runner_of(overview.fleet, *job), job->ended(),
                about(overview.fleet, *job, {Clue::Kind::filled_its_disk}));
  name_jobs(finding, overview.fleet, jobs);
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  auto findings =
      find_by_runner(overview, kind, [&](const fleet::RunnerView& view) { return examine(overview, view, open); });
  for (const auto& [name, pool] : overview.pools) {
    auto finding = full_disks(overview, name, pool);
    if (finding && std::ranges::count(findings, finding->key, &Finding::key) == 0)
      findings.push_back(std::move(*finding));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const auto registered = still_registered(overview, last);
  if (last.churns()) {
    return Ending{Resolution::window_passed};
  }
  if (registered.empty()) return Ending{Resolution::runners_removed};
  if (std::ranges::all_of(
          registered, [&](const fleet::RunnerView* view) { return view->runner->record.last_success >= last.since; })) {
    return Ending{Resolution::recovered};
  }
  return Ending{Resolution::window_passed};
}

Needs needs(const Finding& finding) {
  using enum fleet::Source;
  return finding.churns() ? Needs{.always = {jobs}, .to_end = {runners}} : Needs{.always = {runners, jobs}};
}

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs, .find = find, .end = end, .takes_the_blame = true}; }

}  // namespace runnerwatch::detect::runner_failing
