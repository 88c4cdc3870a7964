#include <cmath>
#include <set>

#include "base/collections.h"
#include "base/text.h"
#include "detect/detector.h"
#include "detect/parts.h"
#include "fleet/blame/verdict.h"

namespace runnerwatch::detect::pool_failing {
namespace {

using fleet::Job;
using judge::Outcome;
using Result = Outcome::Result;

constexpr std::string_view kind = "pool_failing";
// A repair takes so many passes in a row, and more where a row that long could be luck.
constexpr double passes_of_own_steps = 3;
constexpr double passes_of_set_up = 5;
constexpr double luck = 0.02;

void add_record_of_kind(Outcome& outcome, const fleet::Fleet& fleet, const Job& job) {
  const fleet::JobKind* known = find_in(fleet.job_kinds, job.kind);
  if (!known || !known->has_passed_in(job.pool)) return;
  outcome.passes_before = known->usual().passes;
  outcome.failures_before = known->usual().failures;
}

// Failures that an incident has accounted for can't open another.
judge::Outcomes outcomes_in(const fleet::Fleet& fleet, const fleet::PoolView& pool, bool is_open) {
  judge::Outcomes outcomes;
  outcomes.reserve(pool.jobs.size());
  const fleet::Run* run = nullptr;
  for (const Job* job : pool.jobs) {
    if (!run || run->id != job->run) run = &fleet.runs.at(job->run);
    Outcome& outcome = outcomes.emplace_back(fleet::outcome_of(*run, *job, fleet.policy));
    if (outcome.result != Result::failed) continue;
    const std::string_view covered_by = fleet::covering_kind(fleet, job->id);
    if (!covered_by.empty() && !(is_open && covered_by == kind)) outcome.result = Result::no_proof;
    add_record_of_kind(outcome, fleet, *job);
  }
  return outcomes;
}

// On a short budget the jobs of runs that passed go unread, which would leave only failures to be seen.
void add_unread_passes(judge::Outcomes& outcomes, const fleet::Overview& overview, Time since) {
  std::multimap<fleet::Id, const fleet::Run*> unread;
  for (const auto& [_, run] : overview.fleet.runs) {
    if (run.conclusion == "success" && run.updated >= since && run.jobs_outdated() && !fleet::is_told_in_full(run))
      unread.emplace(run.repo, &run);
  }
  std::set<std::uint64_t> kinds;
  for (std::size_t n = 0, known = outcomes.size(); n < known; ++n) {
    const Outcome failure = outcomes[n];
    if (failure.result != Result::failed || !kinds.insert(failure.kind).second) continue;
    const fleet::Id workflow = overview.fleet.runs.at(failure.run).workflow;
    for (auto [each, end] = unread.equal_range(failure.repo); each != end; ++each) {
      const fleet::Run& run = *each->second;
      if (run.workflow == workflow)
        outcomes.push_back({0, run.id, run.repo, failure.kind, "", run.created, Result::passed});
    }
  }
}

// What has become of the jobs that the incident is about.
struct Course {
  std::size_t failures = 0;
  bool is_of_set_up = false;
  bool has_passed_since = false;
  bool is_mended = false;
};

Course course_of(const judge::Outcomes& outcomes, const fleet::Fleet& fleet, const Finding& last) {
  Course course;
  std::set<std::uint64_t> kinds;
  std::size_t early = 0;
  for (const Outcome& each : outcomes) {
    if (each.result != Result::failed || fleet::covering_kind(fleet, each.id) != kind) continue;
    ++course.failures;
    kinds.insert(each.kind);
    early += each.before_own_steps ? 1 : 0;
  }
  course.is_of_set_up = 2 * early > course.failures;
  std::multimap<Time, bool, std::greater<>> newest_first;
  for (const Outcome& each : outcomes) {
    const bool has_ended = each.result == Result::passed || each.result == Result::failed;
    const bool is_concerned = course.is_of_set_up || kinds.empty() || kinds.contains(each.kind);
    if (has_ended && is_concerned && each.started >= last.since)
      newest_first.emplace(each.started,
                           each.result == Result::passed || (course.is_of_set_up && !each.before_own_steps));
  }
  const auto passed = [](const auto& entry) { return entry.second; };
  course.has_passed_since = std::ranges::any_of(newest_first, passed);
  const auto last_failure = std::ranges::find_if_not(newest_first, passed);
  const auto before = static_cast<double>(std::distance(last_failure, newest_first.end()));
  const double share_passing =
      (static_cast<double>(std::count_if(last_failure, newest_first.end(), passed)) + 0.5) / (before + 2);
  const double needed =
      std::max(course.is_of_set_up ? passes_of_set_up : passes_of_own_steps, std::log(luck) / std::log(share_passing));
  course.is_mended = static_cast<double>(newest_first.size()) - before >= needed;
  return course;
}

// The value that more than half of the jobs share, and how many do; else nothing.
template <typename Of>
std::pair<std::string, std::size_t> most_common(const std::vector<const Job*>& jobs, Of of) {
  std::map<std::string, std::size_t> counts;
  for (const Job* job : jobs) ++counts[of(*job)];
  const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  if (2 * most->second <= jobs.size() || most->first.empty()) return {};
  return *most;
}

void add_what_they_share(Finding& finding, const std::vector<const Job*>& jobs, const Finding* last) {
  const auto [step, in_step] = most_common(jobs, [](const Job& job) { return job.failed_step.name; });
  const auto [cause, with_cause] = most_common(
      jobs, [](const Job& job) { return job.cause == "job_failed" || job.cause == "unknown" ? "" : *job.cause; });
  if (in_step > 0) finding.clues.push_back({.kind = Clue::Kind::failed_step, .name = step, .count = in_step});
  if (with_cause > 0) finding.clues.push_back({.kind = Clue::Kind::common_cause, .name = cause, .count = with_cause});
  // New failures get their causes a moment later, which is no news.
  finding.cause = with_cause == 0 && last ? last->cause : cause;
  auto& details = std::get<PoolFailure>(finding.details);
  details.step = step;
  details.all_in_step = in_step == jobs.size();
}

Finding failures_in(const fleet::Overview& overview, const fleet::ScopedName& name, const judge::Outcomes& outcomes,
                    const std::vector<const Outcome*>& failures, const Finding* last) {
  Finding finding = pool_finding(overview, kind, name);
  finding.since = std::min(failures.front()->started, last ? last->since : never);
  std::vector<const Job*> jobs;
  std::set<std::uint64_t> kinds;
  std::set<fleet::Id> runs;
  std::set<fleet::Id> repos;
  for (const Outcome* failure : failures) {
    jobs.push_back(&overview.fleet.runs.at(failure->run).jobs.at(failure->id));
    kinds.insert(failure->kind);
    runs.insert(failure->run);
    repos.insert(failure->repo);
  }
  std::size_t ended = 0;
  std::set<std::uint64_t> all_kinds;
  for (const Outcome& each : outcomes) {
    if (each.started < failures.front()->started || (each.result != Result::passed && each.result != Result::failed))
      continue;
    ++ended;
    all_kinds.insert(each.kind);
  }
  // The count of jobs alone leans to failure, since it begins and ends with one.
  const bool most_fail = 2 * jobs.size() > ended && 2 * kinds.size() > all_kinds.size();
  if (most_fail || (last && last->severity == Severity::critical)) finding.severity = Severity::critical;
  finding.details = PoolFailure{most_fail};
  finding.clues = {{.kind = Clue::Kind::failures,
                    .count = jobs.size(),
                    .total = ended,
                    .spread = {kinds.size(), runs.size(), repos.size()}}};
  add_what_they_share(finding, jobs, last);
  // Each must be named once, to be cleared of blame.
  std::ranges::reverse(jobs);
  jobs.resize(std::min(jobs.size(), Finding::most_jobs));
  name_jobs(finding, overview.fleet, jobs);
  return finding;
}

std::optional<Finding> examine(const fleet::Overview& overview, const fleet::ScopedName& name,
                               const fleet::PoolView& pool, const Finding* last) {
  if (std::ranges::none_of(pool.jobs, [](const Job* job) { return job->cause.has_value(); })) return std::nullopt;
  judge::Outcomes outcomes = outcomes_in(overview.fleet, pool, last != nullptr);
  judge::Doubt doubt;
  if (last) {
    const Course course = course_of(outcomes, overview.fleet, *last);
    if (course.is_mended) return std::nullopt;
    const double lessened = course.has_passed_since ? 0.5 : 0;
    doubt = course.is_of_set_up ? judge::Doubt{.of_set_up = lessened} : judge::Doubt{.of_own_steps = lessened};
    // What failed before it began is not part of it.
    std::erase_if(outcomes, [&](const Outcome& each) { return each.started < last->since; });
  }
  const bool is_static = pool.pool && !pool.pool->is_autoscaled() && !pool.runners.empty();
  const std::size_t runners = is_static ? std::max<std::size_t>(pool.online(), 1) : outcomes.size();
  if (judge::failures_of_pool(outcomes, runners, doubt).empty()) return std::nullopt;
  add_unread_passes(outcomes, overview, overview.now - overview.fleet.policy.thresholds(name).failure_window);
  const auto failures = judge::failures_of_pool(outcomes, runners, doubt);
  if (failures.empty()) return std::nullopt;
  return failures_in(overview, name, outcomes, failures, last);
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [name, pool] : overview.pools) {
    if (auto finding = examine(overview, name, pool, last_finding(open, {std::string(kind), name.scope, name.name})))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const fleet::ScopedName name{last.key.scope, last.pool};
  const fleet::PoolView* pool = find_in(overview.pools, name);
  const Course course = pool ? course_of(outcomes_in(overview.fleet, *pool, true), overview.fleet, last) : Course{};
  if (course.is_mended || (course.failures == 0 && course.has_passed_since)) return Ending{Resolution::recovered};
  if (course.failures > 0) return std::nullopt;
  return Ending{Resolution::window_passed};
}

Needs needs(const Finding& /*finding*/) { return {.always = {fleet::Source::jobs}}; }

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs, .find = find, .end = end, .takes_the_blame = true}; }

}  // namespace runnerwatch::detect::pool_failing
