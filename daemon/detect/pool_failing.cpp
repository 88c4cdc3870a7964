#include "detect/unwell.h"

namespace runnerwatch::detect::pool_failing {
namespace {

using fleet::Job;

constexpr std::string_view kind = "pool_failing";

// Their self-hosted jobs all ran in this pool when they last ran.
std::set<fleet::Id> repos_that_use_only(const fleet::Fleet& fleet, const fleet::ScopedName& pool) {
  std::set<fleet::Id> here;
  std::set<fleet::Id> elsewhere;
  const compare::PoolKey key = compare::key_of_pool(pool);
  for (const auto& [_, of_job] : fleet.results.kinds()) {
    if (!of_job.results.empty()) (of_job.results.back().pool == key ? here : elsewhere).insert(of_job.repo);
  }
  std::erase_if(here, [&](fleet::Id repo) { return elsewhere.contains(repo); });
  return here;
}

// On a short budget the jobs of runs that passed are read late or never, which would leave only failures to be seen.
bool may_hide_passes(const fleet::Fleet& fleet, const fleet::ScopedName& pool, const compare::Fault& fault) {
  std::vector<const fleet::Run*> unread;
  for (const auto& [_, run] : fleet.runs) {
    if (run.conclusion == "success" && run.created >= fault.since && fleet::awaits_reading(fleet, run))
      unread.push_back(&run);
  }
  if (unread.empty()) return false;
  std::set<std::pair<fleet::Id, fleet::Id>> failing_workflows;
  for (const compare::BadJob& job : fault.to_blame_for) {
    if (const fleet::Run* run = find_in(fleet.runs, job.run)) failing_workflows.emplace(run->repo, run->workflow);
  }
  const std::set<fleet::Id> repos = repos_that_use_only(fleet, pool);
  const auto may_be_the_pools = [&](const fleet::Run* run) {
    return failing_workflows.contains({run->repo, run->workflow}) ||
           (repos.contains(run->repo) && fleet::has_a_self_hosted_workflow(fleet, *run));
  };
  return std::cmp_greater(2 * std::ranges::count_if(unread, may_be_the_pools), fault.runs);
}

// The jobs that have one value, if that is more than half of them.
template <typename Of>
std::vector<const Job*> most_of(const std::vector<const Job*>& jobs, Of of) {
  std::map<std::string, std::vector<const Job*>> by_value;
  for (const Job* job : jobs) by_value[of(*job)].push_back(job);
  for (auto& [value, those] : by_value) {
    if (2 * those.size() > jobs.size() && !value.empty()) return std::move(those);
  }
  return {};
}

void add_common_step(Finding& finding, const fleet::Fleet& fleet, const std::vector<const Job*>& jobs) {
  const auto in_step = most_of(jobs, [](const Job& job) { return job.failed_step.name; });
  if (in_step.empty()) return;
  const std::string& step = in_step.front()->failed_step.name;
  auto repos = list_of(in_step, [&](const Job* job) { return fleet.repo_of(*job).name; });
  sort_unique(repos);
  // Every team reads the summary, and a step's name is its repository's.
  const bool is_everyones = repos == finding.repos();
  finding.clues.push_back({.kind = Clue::Kind::failed_step,
                           .name = step,
                           .repo = is_everyones ? "" : repos.front(),
                           .count = in_step.size(),
                           .total = jobs.size()});
  if (!is_everyones) return;
  auto& details = std::get<PoolFailure>(finding.details);
  details.step = step;
  details.all_in_step = in_step.size() == jobs.size();
}

void add_common_cause(Finding& finding, const std::vector<const Job*>& jobs, const Finding* last) {
  const auto with_cause = most_of(jobs, [](const Job& job) {
    const std::string cause = job.cause.value_or("unknown");
    return holds(std::array{"job_failed", "unknown_error", "unknown"}, cause) ? "" : cause;
  });
  if (with_cause.empty()) {
    // Its jobs have been forgotten, or new ones' logs are unread, which is no news.
    if (last) finding.cause = last->cause;
    return;
  }
  finding.cause = *with_cause.front()->cause;
  finding.clues.push_back({.kind = Clue::Kind::common_cause, .name = finding.cause, .count = with_cause.size()});
}

Finding failures_in(const fleet::Overview& overview, const fleet::ScopedName& name, const compare::Fault& fault,
                    const Finding* last) {
  Finding finding = finding_of_pool(overview, kind, name, fault, last);
  // The count of jobs alone leans to failure, since it begins with one.
  const bool most_fail = 2 * fault.own.bad > fault.own.jobs && 2 * fault.kinds.bad > fault.kinds.jobs;
  if (most_fail || (last && last->severity == Severity::critical)) finding.severity = Severity::critical;
  finding.details = PoolFailure{most_fail};
  finding.clues = {{.kind = Clue::Kind::failures,
                    .count = fault.own.bad,
                    .total = fault.own.jobs,
                    .others = fault.others,
                    .spread = {fault.kinds.bad, fault.runs, fault.repos}}};
  std::vector<const Job*> followed;
  for (const JobRef& job : finding.jobs) {
    if (const Job* each = overview.fleet.find_job(job.run, job.id)) followed.push_back(each);
  }
  add_common_step(finding, overview.fleet, followed);
  add_common_cause(finding, followed, last);
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const auto& [name, _] : overview.pools) {
    const MaybeFault& fault = overview.fleet.comparison.of_pool(name).failing;
    const Finding* last = fault ? last_finding(open, {std::string(kind), name.scope, name.name}) : nullptr;
    if (is_to_be_told(fault, last, overview.now) && (last || !may_hide_passes(overview.fleet, name, *fault)))
      findings.push_back(failures_in(overview, name, *fault, last));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  return ending_of_pool(overview.fleet.comparison.of_pool({last.key.scope, last.pool}).failing, last);
}

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs_jobs, .find = find, .end = end, .takes_the_blame = true}; }

}  // namespace runnerwatch::detect::pool_failing
