#include "github/schedule/neighbourhood.h"

#include <ranges>

#include <fmt/format.h>

#include "fleet/blame/results.h"

namespace runnerwatch::github {
namespace {

constexpr std::size_t most_other_repos = 15;
constexpr std::size_t runs_of_another_repo = 20;
constexpr std::size_t most_runs_in_window = 24;
constexpr std::size_t most_earlier_passes = 8;
constexpr std::size_t most_runs_before_a_wait = 12;
constexpr std::size_t most_early_failures = 12;
constexpr std::size_t most_runs_of_base = 5;
constexpr std::size_t most_failures_of_base = 20;
constexpr const char* neighbour = "neighbour";

}  // namespace

Neighbourhood::Neighbourhood(const fleet::Repo& repo, const fleet::Run& run, const fleet::Job& job, Duration window,
                             bool with_other_repos)
    : owner_(repo.org_list),
      own_repo_(repo.id),
      workflow_(run.workflow),
      bases_(fleet::bases_of(run, &repo)),
      job_(job),
      window_(window),
      with_other_repos_(with_other_repos && !fleet::ran_on_standard_hosted_runner(job)),
      repos_{{repo.id, repo.name}},
      lists_left_(with_other_repos_ ? 2 : 1) {}

std::vector<const Neighbourhood::Listed*> Neighbourhood::runs_around_failure() const {
  if (fleet::ran_on_standard_hosted_runner(job_)) return {};
  const auto distance = [&](const Listed* each) { return std::chrono::abs(each->run.updated - job_.ended()); };
  std::vector<const Listed*> near;
  std::vector<const Listed*> passes;
  for (const auto& [_, each] : listed_) {
    if (each.run.updated >= job_.ended() - window_) near.push_back(&each);
    if (each.run.conclusion == "success" && each.run.created <= job_.ended()) passes.push_back(&each);
  }
  const auto may_have_failed = [](const Listed* each) {
    return !each->run.completed() || each->run.conclusion == "failure";
  };
  // Neither rule holds of one run, or for a job's own step where nothing has passed.
  const bool needs_passes = !judge::comes_before_own_steps(job_.failed_step.name);
  if (std::ranges::none_of(near, may_have_failed) || (needs_passes && passes.empty())) return {};
  std::ranges::stable_sort(near, {}, distance);
  near.resize(std::min(near.size(), most_runs_in_window));

  // These show that what fails now used to pass.
  std::set<std::pair<fleet::Id, fleet::Id>> failing{{own_repo_, workflow_}};
  for (const Listed* each : near) {
    if (may_have_failed(each)) failing.emplace(each->repo, each->run.workflow);
  }
  std::ranges::stable_sort(passes, {}, distance);
  const std::size_t most = near.size() + most_earlier_passes;
  for (const Listed* each : passes) {
    if (near.size() < most && failing.erase({each->repo, each->run.workflow}) > 0) near.push_back(each);
  }
  return near;
}

std::vector<const Neighbourhood::Listed*> Neighbourhood::runs_before_wait() const {
  auto runs = list_of(listed_, [](const auto& each) { return &each.second; });
  std::ranges::sort(runs, std::greater{}, [&](const Listed* each) {
    return std::tuple(each->repo == own_repo_ && each->run.workflow == workflow_, each->run.conclusion == "success",
                      each->run.id);
  });
  runs.resize(std::min(runs.size(), most_runs_before_a_wait));
  return runs;
}

std::vector<const Neighbourhood::Listed*> Neighbourhood::runs_of_base() const {
  std::vector<const Listed*> runs;
  for (const auto& [_, each] : listed_ | std::views::reverse) {
    const fleet::RunReport& run = each.run;
    const bool is_of_base = each.repo == own_repo_ && run.workflow == workflow_ && !run.is_proposed &&
                            holds(bases_, static_cast<std::uint32_t>(run.branch));
    // Of those that go on, only the latest, or they would crowd out the last that ran every job.
    if (!run.completed() && !runs.empty()) continue;
    if (is_of_base && run.created <= job_.ended() && run.conclusion != "cancelled" && runs.size() < most_runs_of_base)
      runs.push_back(&each);
  }
  return runs;
}

// Only their errors show whether they failed in the same way.
void Neighbourhood::want_failures_of_base(const fleet::GatheredRuns& gathered, Wants& wants) const {
  std::set<std::pair<compare::KindKey, std::string_view>> failed;
  for (const auto& [_, run] : gathered.runs) {
    for (const auto& [id, job] : run.jobs) {
      if (job.conclusion == "failure" && failed.size() < most_failures_of_base)
        failed.emplace(job.kind, job.failed_step.name);
    }
  }
  for (const Listed* each : runs_of_base()) {
    const fleet::Run* run = find_in(gathered.neighbours, each->run.id);
    if (!run) return;
    for (const auto& [id, job] : run->jobs) {
      if (job.conclusion != "failure" || failed.erase({job.kind, job.failed_step.name}) == 0) continue;
      const judge::Clues* clues = find_in(run->clues, id);
      const Read read{clues && clues->wants_log ? Endpoint::log_end : Endpoint::annotations, run->id, id, neighbour};
      wants[read] = query_of_run(read, repos_.at(run->repo), *run);
    }
  }
}

// A misspelt action fails there too, which only the annotations show.
void Neighbourhood::want_early_failures(const fleet::GatheredRuns& gathered, Wants& wants) const {
  if (!judge::comes_before_own_steps(job_.failed_step.name)) return;
  const std::size_t most = wants.size() + most_early_failures;
  for (const auto& [run_id, run] : gathered.neighbours) {
    for (const auto& [id, job] : run.jobs) {
      const Read read{Endpoint::annotations, run_id, id, neighbour};
      if (wants.size() < most && job.labels == job_.labels && judge::comes_before_own_steps(job.failed_step.name))
        wants[read] = query_of_run(read, repos_.at(run.repo), run);
    }
  }
}

void Neighbourhood::want(const fleet::GatheredRuns& gathered, Wants& wants) const {
  const bool waits = job_.status == fleet::JobStatus::queued;
  if (waits && gathered.precedent_for(job_)) return;
  if (with_other_repos_)
    wants[{.endpoint = Endpoint::repos, .name = neighbour}] = {owner_path(owner_) + "/repos?sort=pushed",
                                                               first_page_only};
  const std::string filter = waits ? "" : "?created=%3C%3D" + iso_time(job_.ended() + window_);
  for (const auto& [id, name] : repos_) {
    wants[{.endpoint = Endpoint::runs, .id = id, .name = neighbour}] = {
        .path = fmt::format("{}/actions/runs{}", owner_path(name), filter),
        .enough = first_page_only,
        .page_size = id == own_repo_ ? 0 : runs_of_another_repo};
  }
  if (lists_left_ > 0) return;
  std::vector<const Listed*> runs = waits ? runs_before_wait() : runs_around_failure();
  if (!waits) std::ranges::copy(runs_of_base(), std::back_inserter(runs));
  for (const Listed* each : runs) {
    const Read read{.endpoint = Endpoint::jobs, .id = each->run.id, .name = neighbour};
    (wants[read] = query_of_run(read, repos_.at(each->repo), {each->run})).enough = first_page_only;
  }
  want_early_failures(gathered, wants);
  want_failures_of_base(gathered, wants);
}

void Neighbourhood::take(fleet::GatheredRuns& gathered, const Read& read, const Listing* listing,
                         const fleet::Policy& policy) {
  if (read.endpoint == Endpoint::repos || read.endpoint == Endpoint::runs) --lists_left_;
  if (!listing) return;
  if (read.endpoint == Endpoint::repos) {
    for (const fleet::RepoReport& repo : listing->as<fleet::RepoReport>()) {
      const bool is_other = repo.can_run_jobs && !equal_ignoring_case(repo.name, repos_.at(own_repo_));
      if (is_other && repos_.size() <= most_other_repos && repos_.emplace(repo.id, repo.name).second) ++lists_left_;
    }
  } else if (read.endpoint == Endpoint::runs) {
    for (const fleet::RunReport& run : listing->as<fleet::RunReport>()) {
      if (!gathered.runs.contains(run.id)) listed_[run.id] = {read.id, run};
    }
  } else if (read.endpoint == Endpoint::jobs) {
    fleet::Run& run = gathered.neighbours[read.id] = {listed_.at(read.id).run};
    run.repo = listed_.at(read.id).repo;
    for (const fleet::JobReport& report : listing->as<fleet::JobReport>())
      run.jobs[report.id] = job_from(report, run.repo);
  } else {
    take_clues(gathered.neighbours.at(read.id), read, listing, policy);
  }
}

}  // namespace runnerwatch::github
