#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "judge/peers.h"

// Evidence is the logarithm of how much likelier the failures are in a broken pool than in a sound one.
namespace runnerwatch::judge {
namespace {

using Failures = std::vector<const Outcome*>;
using Result = Outcome::Result;

// Five failures in a row before the first own step reach it.
constexpr double evidence_from_set_up = 13;
constexpr double sound_set_up_fails = 0.02;
constexpr double broken_set_up_fails = 0.3;
constexpr int failures_counted_of_a_change = 2;

// One change in each of six repositories reaches it, as do three in each of two.
constexpr double evidence_from_own_steps = 11;
constexpr std::size_t fewest_changes = 6;
constexpr std::size_t fewest_kinds = 3;
// A broken main branch fails any number, so no repository can reach it alone.
constexpr std::size_t changes_counted_of_a_repo = 3;
// A kind of job is taken to fail at least so often, and as if that had been seen in so many runs.
constexpr double usual_share_of_failures = 0.15;
constexpr double runs_behind_that_share = 10;

void sort_newest_first(Failures& jobs) {
  std::ranges::sort(jobs, std::greater{}, [](const Outcome* job) { return std::pair(job->started, job->id); });
}

// One sick runner is not the pool.
bool is_spread_over_runners(const Failures& failures, std::size_t runners) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t most = 0;
  for (const Outcome* failure : failures) most = std::max(most, ++counts[failure->runner]);
  if (runners <= 2) return counts.size() >= runners && (runners < 2 || 4 * most <= 3 * failures.size());
  return counts.size() >= std::min<std::size_t>(runners, 4) && 2 * most <= failures.size();
}

// One repository's branch can fail there too. So either there are several, or only what is plainly not the change's
// counts.
Failures set_up_failures(const Outcomes& pool, double doubt, bool only_plain) {
  const auto failed_early = [&](const Outcome& job) {
    return job.result == Result::failed && job.before_own_steps && (job.points_away_from_change || !only_plain);
  };
  if (std::ranges::none_of(pool, failed_early)) return {};
  Failures jobs;
  std::ranges::transform(pool, std::back_inserter(jobs), [](const Outcome& job) { return &job; });
  sort_newest_first(jobs);

  Failures failures;
  std::map<std::uint64_t, int> by_change;
  std::set<std::int64_t> repos;
  double evidence = 0;
  double best = evidence_from_set_up * doubt;
  std::size_t best_count = 0;
  for (const Outcome* job : jobs) {
    if (!failed_early(*job)) {
      if (job->result != Result::no_proof) evidence += std::log((1 - broken_set_up_fails) / (1 - sound_set_up_fails));
      continue;
    }
    failures.push_back(job);
    repos.insert(job->repo);
    if (++by_change[job->change] <= failures_counted_of_a_change)
      evidence += std::log(broken_set_up_fails / sound_set_up_fails);
    if (evidence < best || (!only_plain && repos.size() == 1)) continue;
    best = evidence;
    best_count = failures.size();
  }
  failures.resize(best_count);
  return failures;
}

struct Kind {
  std::int64_t repo = 0;
  Time last_start = long_ago;
  Time last_pass = long_ago;
  Failures since_last_pass;
};

struct RepoSince {
  std::size_t kinds = 0;
  std::size_t broken_kinds = 0;
  Failures failures;

  double evidence() const {
    std::map<std::uint64_t, double> by_change;
    for (const Outcome* job : failures) {
      const double share = (job->failures_before + usual_share_of_failures * runs_behind_that_share) /
                           (job->failures_before + job->passes_before + runs_behind_that_share);
      by_change[job->change] = std::max(by_change[job->change], -std::log(std::max(share, usual_share_of_failures)));
    }
    if (by_change.empty()) return 0;
    const std::size_t counted = std::min(by_change.size(), changes_counted_of_a_repo);
    double sum = 0;
    for (const auto& [_, each] : by_change) sum += each;
    // Among many kinds, some have always just failed.
    const double of_choosing = std::log(static_cast<double>(kinds) / static_cast<double>(broken_kinds));
    return sum * static_cast<double>(counted) / static_cast<double>(by_change.size()) -
           of_choosing * static_cast<double>(std::min(broken_kinds, counted));
  }
};

struct Suspicion {
  double evidence = 0;
  Failures failures;
};

Suspicion suspect_since(const std::unordered_map<std::uint64_t, Kind>& kinds, Time onset, bool is_new) {
  std::map<std::int64_t, RepoSince> repos;
  for (const auto& [_, kind] : kinds) {
    if (kind.last_start < onset) continue;
    RepoSince& repo = repos[kind.repo];
    const std::size_t before = repo.failures.size();
    std::ranges::copy_if(kind.since_last_pass, std::back_inserter(repo.failures),
                         [&](const Outcome* job) { return job->started >= onset; });
    ++repo.kinds;
    repo.broken_kinds += repo.failures.size() > before ? 1 : 0;
  }
  std::multimap<double, const RepoSince*, std::greater<>> worst_first;
  for (const auto& [_, repo] : repos) worst_first.emplace(repo.evidence(), &repo);

  Suspicion so_far;
  Suspicion best;
  std::size_t taken = 0;
  std::size_t broken_kinds = 0;
  std::size_t best_count = 0;
  for (const auto& [evidence, repo] : worst_first) {
    if (evidence <= 0) break;
    // Likewise among many repositories: this sums to the logarithm of the ways to choose them.
    so_far.evidence += evidence - std::log(static_cast<double>(repos.size() - taken) / static_cast<double>(taken + 1));
    ++taken;
    broken_kinds += repo->broken_kinds;
    std::ranges::copy(repo->failures, std::back_inserter(so_far.failures));
    if ((is_new && broken_kinds < fewest_kinds) || so_far.evidence <= best.evidence) continue;
    best.evidence = so_far.evidence;
    best_count = so_far.failures.size();
  }
  so_far.failures.resize(best_count);
  best.failures = std::move(so_far.failures);
  return best;
}

Failures regressions(const Outcomes& pool, double doubt) {
  std::unordered_map<std::uint64_t, Kind> kinds;
  for (const Outcome& job : pool) {
    if (job.result == Result::no_proof) continue;
    Kind& kind = kinds[job.kind];
    kind.repo = job.repo;
    kind.last_start = std::max(kind.last_start, job.started);
    if (job.result == Result::passed) kind.last_pass = std::max(kind.last_pass, job.started);
  }
  // An error of the code is the pool's only if another repository has the very same, as for a missing header.
  std::map<std::uint64_t, std::set<std::int64_t>> repos_by_error;
  for (const Outcome& job : pool) {
    if (job.own_error != 0) repos_by_error[job.own_error].insert(job.repo);
  }
  Failures all;
  for (const Outcome& job : pool) {
    if (job.own_error != 0 && repos_by_error[job.own_error].size() == 1) continue;
    if (job.result != Result::failed || job.passes_before == 0 || job.started < kinds[job.kind].last_pass) continue;
    kinds[job.kind].since_last_pass.push_back(&job);
    all.push_back(&job);
  }
  sort_newest_first(all);

  const bool is_new = doubt >= 1;
  Suspicion best{evidence_from_own_steps * doubt};
  if (all.empty() || (is_new && all.size() < fewest_changes)) return {};
  // When it began is not known, so a few moments are tried.
  for (std::size_t count = fewest_changes; count < 2 * std::max(all.size(), fewest_changes); count *= 2) {
    Suspicion suspicion = suspect_since(kinds, all[std::min(count, all.size()) - 1]->started, is_new);
    if (suspicion.evidence >= best.evidence && !suspicion.failures.empty()) best = std::move(suspicion);
  }
  return best.failures;
}

}  // namespace

std::vector<const Outcome*> failures_of_pool(const Outcomes& pool, std::size_t runners, Doubt doubt) {
  std::set<const Outcome*> shown;
  for (const Failures& failures :
       {set_up_failures(pool, doubt.of_set_up, true), set_up_failures(pool, doubt.of_set_up, false),
        regressions(pool, doubt.of_own_steps)}) {
    if (std::min(doubt.of_set_up, doubt.of_own_steps) < 1 || is_spread_over_runners(failures, runners))
      shown.insert(failures.begin(), failures.end());
  }
  Failures failures(shown.begin(), shown.end());
  sort_newest_first(failures);
  std::ranges::reverse(failures);
  return failures;
}

}  // namespace runnerwatch::judge
