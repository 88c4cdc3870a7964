#include "detect/unwell.h"

namespace runnerwatch::detect::runner_failing {
namespace {

constexpr std::string_view kind = "runner_failing";

FaultsOfRunner faults() { return {&compare::Faults::full_disk, &compare::Faults::failing}; }

Clue clue_of(const compare::Faults& all, const compare::Fault& fault) {
  if (all.full_disk && &fault == &*all.full_disk) return {Clue::Kind::has_a_full_disk};
  return {.kind = fault.kinds.bad == 1 ? Clue::Kind::fails_one_job : Clue::Kind::fails_jobs,
          .count = fault.own.bad,
          .total = fault.own.jobs,
          .others = fault.others};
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
  auto findings = find_unwell_runners(overview, open, kind, faults(), clue_of);
  for (const auto& [name, pool] : overview.pools) {
    auto finding = full_disks(overview, name, pool);
    if (finding && std::ranges::count(findings, finding->key, &Finding::key) == 0)
      findings.push_back(std::move(*finding));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  return last.churns() ? Ending{Resolution::window_passed} : ending_of_unwell_runners(overview, last, faults());
}

Needs needs(const Finding& finding) {
  using enum fleet::Source;
  return finding.churns() ? Needs{.always = {jobs}, .to_end = {runners}} : Needs{.always = {runners, jobs}};
}

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs, .find = find, .end = end, .takes_the_blame = true}; }

}  // namespace runnerwatch::detect::runner_failing
