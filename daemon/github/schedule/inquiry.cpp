#include "github/schedule/inquiry.h"

#include <fmt/format.h>

#include "fleet/blame/verdict.h"
#include "github/schedule/cadence.h"
#include "http/url.h"
#include "judge/sample.h"

namespace runnerwatch::github {
namespace {

using LogState = judge::Reading::State;

constexpr int most_logs = 40;
// So that a wide matrix has some logs read before an allowance runs out.
constexpr int read_in_full_first = 10;

fleet::Failure absence_of(std::string what) {
  return {fleet::Trouble::not_found, std::move(what), "Check the address."};
}

fleet::Failure absence_of_runs(const Focus& focus, const std::string& commit) {
  constexpr std::size_t whole_commit = 40;
  if (focus.pull != 0)
    return {fleet::Trouble::not_found, "the pull request's latest commit has no runs",
            "See whether they await approval, or a conflict holds them back."};
  return {fleet::Trouble::not_found, "no run was found for that commit",
          commit.size() < whole_commit ? "Give all 40 characters of its id." : "Check the address."};
}

bool may_be_cleared_by_peers(const fleet::Fleet& fleet, const fleet::Run& run, const fleet::Job& job) {
  const bool was_hosted = fleet::ran_on_standard_hosted_runner(job);
  if (!job.started || (was_hosted && !run.is_proposed)) return false;
  const judge::Verdict verdict = fleet::verdict_on(fleet, run, job);
  if (job.conclusion != "failure" && (was_hosted || verdict.cause != "timed_out")) return false;
  return (run.is_proposed || judge::may_be_the_machines_doing(verdict.cause, fleet.policy.causes)) &&
         (verdict.blame == judge::Blame::job || verdict.blame == judge::Blame::unknown);
}

// As when a check of the title runs again after an edit. GitHub then shows only the later one.
bool is_replaced(const fleet::RunReport& run, const std::vector<fleet::RunReport>& of_its_commit) {
  const auto recency = [](const fleet::RunReport& each) {
    return std::pair(each.attempt > 1 ? each.updated : each.created, each.id);
  };
  return std::ranges::any_of(of_its_commit, [&](const fleet::RunReport& other) {
    return recency(other) > recency(run) && other.workflow == run.workflow &&
           other.workflow_name == run.workflow_name && other.branch == run.branch &&
           other.is_proposed == run.is_proposed && other.conclusion != "skipped" && other.conclusion != "cancelled";
  });
}

// Its first shards say little of a matrix's last, so a sample is taken from all along it.
std::vector<judge::LikeFailure> spread_out(const std::vector<judge::LikeFailure>& alike) {
  const std::size_t stride = alike.size() / read_in_full_first + 1;
  std::vector<judge::LikeFailure> spread;
  for (std::size_t first = 0; first < stride; ++first) {
    for (std::size_t n = first; n < alike.size(); n += stride) spread.push_back(alike[n]);
  }
  return spread;
}

bool has_unknown_labels(const fleet::Fleet& fleet, const fleet::Repo& repo, const fleet::Job& job) {
  const fleet::Job* live = fleet.find_job(job.run, job.id);
  if (!live || live->status != fleet::JobStatus::queued || live->hosted || live->labels.empty()) return false;
  const auto* history = find_in(fleet.queues, {repo.scope, fleet::runs_on(*live)});
  return fleet.lists.at(repo.org_list).health.tried() && (!history || history->starts.empty()) &&
         fleet::pools_serving(fleet, repo.scope, live->labels).empty();
}

}  // namespace

template <typename Visit>
void Inquiry::each_job_asked_about(Visit visit) {
  for (auto& [_, run] : gathered_.runs) {
    for (auto& [id, job] : run.jobs) {
      if (gathered_.asks_about(run, job)) visit(run, job);
    }
  }
}

Inquiry::Inquiry(const fleet::Fleet& fleet, const fleet::Repo& repo, const Focus& focus, Asker asker, Time now)
    : repo_(repo),
      focus_(focus),
      asker_(asker),
      asked_at_(now),
      run_(focus.job == 0 ? focus.run : 0),
      commit_(focus.commit) {
  gathered_.attempt = focus.attempt;
  gathered_.job = focus.job;
  for (const auto& [id, run] : fleet.runs) {
    if (run.repo == repo.id && run.jobs.contains(focus.job)) run_ = id;
    // GitHub finds runs only by the whole of a commit's id.
    if (run.repo == repo.id && !commit_.empty() && run.commit.starts_with(commit_)) commit_ = run.commit;
  }
  adopt_known_run(fleet, run_, now);
}

// It stands until the run has been read, which one that is over or fresh need not be.
void Inquiry::adopt_known_run(const fleet::Fleet& fleet, fleet::Id id, Time now) {
  const fleet::Run* known = find_in(fleet.runs, id);
  if (!known || known->repo != repo_.id || (!known->health.last_success && known->jobs.empty())) return;
  if (focus_.job == 0 && focus_.attempt != 0 && focus_.attempt != known->attempt) return;
  fleet::Run& run = gathered_.runs[id] = *known;
  run.health.succeed(now);
  for (auto& [_, clues] : run.clues) {
    if (clues.log.is_pending()) clues.log = {.state = LogState::awaited};
  }
  const bool is_fresh = !known->jobs_outdated() && known->health.read_at() >= now - cadence::close_enough(fleet.policy);
  if (!is_fresh && !fleet::is_settled(fleet, *known)) return;
  made_.insert({.endpoint = Endpoint::run, .id = id});
  made_.insert({.endpoint = Endpoint::jobs, .id = id});
}

void Inquiry::learn_from(const Inquiry& earlier) {
  const bool is_the_same = earlier.repo_.id == repo_.id && earlier.focus_ == focus_;
  for (const auto& [_, run] : earlier.gathered_.runs) {
    if (is_the_same && run.completed() && run.health.up()) earlier_runs_[run.id] = run;
    for (const auto& [id, clues] : run.clues) {
      if (!clues.annotations.is_known()) continue;
      judge::Reading& log = earlier_clues_.try_emplace(id, clues).first->second.log;
      // An inquiry that got further has read it.
      if (log.state == LogState::read) continue;
      const bool is_to_be_read = clues.log.is_pending() || earlier.logs_to_try_again_.contains(id);
      log = is_to_be_read ? judge::Reading{.state = LogState::awaited} : clues.log;
    }
  }
}

bool Inquiry::has_the_jobs() const {
  if (gathered_.runs.empty()) return false;
  return std::ranges::all_of(gathered_.runs, [&](const auto& entry) {
    const fleet::Run& run = entry.second;
    return run.health.up() || (!commit_.empty() && run.conclusion == "success");
  });
}

void Inquiry::want(const Read& read, Query query) {
  if (!made_.contains(read)) wants_.emplace(read, std::move(query));
}

void Inquiry::want_jobs() {
  const std::string home = owner_path(repo_.name);
  if (focus_.pull != 0 && commit_.empty())
    want({.endpoint = Endpoint::pull}, {fmt::format("{}/pulls/{}", home, focus_.pull)});
  if (!commit_.empty())
    want({.endpoint = Endpoint::runs},
         {fmt::format("{}/actions/runs?head_sha={}", home, http::encode_path(commit_)), first_page_only});
  if (focus_.job != 0 && run_ == 0) want_of_run({.endpoint = Endpoint::job, .item = focus_.job}, {});
  if (run_ != 0) want_of_run({.endpoint = Endpoint::run, .id = run_}, {});
  if (!wants_.empty()) return;
  for (const auto& [id, run] : gathered_.runs) want_of_run({.endpoint = Endpoint::jobs, .id = id}, run);
}

void Inquiry::want_failures(Endpoint endpoint, std::ptrdiff_t most) {
  for (const auto& [_, run] : gathered_.runs) {
    for (const Read& read : reads_of_failures(run)) {
      if (read.endpoint == endpoint && gathered_.asks_about(run, run.jobs.at(read.item)) && most-- > 0)
        want_of_run(read, run);
    }
  }
}

void Inquiry::want_clues() {
  each_job_asked_about([&](fleet::Run& run, fleet::Job& job) {
    if (auto earlier = earlier_clues_.extract(job.id)) run.clues[job.id] = std::move(earlier.mapped());
    job.awaits_diagnosis = fleet::did_not_succeed(job) && !run.clues.contains(job.id);
  });
  const auto want_up_to = [&](Endpoint endpoint, std::ptrdiff_t most) {
    if (wants_.empty()) want_failures(endpoint, most - std::ranges::count(made_, endpoint, &Read::endpoint));
  };
  want_up_to(Endpoint::annotations, read_in_full_first);
  if (!wants_.empty()) return;
  std::map<std::uint64_t, std::vector<judge::LikeFailure>> alike;
  each_job_asked_about([&](fleet::Run& run, const fleet::Job& job) {
    judge::Clues* clues = find_in(run.clues, job.id);
    if (!clues) return;
    // The daemon had no room for it, or let another run's speak for it.
    const bool was_passed_over = clues->log.state == LogState::unread || clues->log.state == LogState::borrowed;
    if (sampled_.insert(job.id).second && clues->wants_log && was_passed_over)
      clues->log = {.state = LogState::awaited};
    alike[clues->likeness].push_back({run.repo, job.runner_name, clues});
  });
  for (const auto& [_, group] : alike)
    judge::sample_logs(spread_out(group), {.that_agree = most_logs / 2, .at_most = most_logs});
  want_up_to(Endpoint::log_end, read_in_full_first);
  want_up_to(Endpoint::annotations, PTRDIFF_MAX);
  want_up_to(Endpoint::log_end, most_logs);
}

void Inquiry::look_around(const fleet::Fleet& fleet) {
  const bool is_owner = asker_ == Asker::command;
  each_job_asked_about([&](const fleet::Run& run, const fleet::Job& job) {
    if (neighbourhood_) return;
    if (has_unknown_labels(fleet, repo_, job) || (is_owner && may_be_cleared_by_peers(fleet, run, job)))
      neighbourhood_.emplace(repo_, run, job, fleet.policy.detect.failure_window, is_owner);
  });
  if (!neighbourhood_) return;
  Wants wanted;
  neighbourhood_->want(gathered_, wanted);
  for (auto& [read, query] : wanted) want(read, std::move(query));
}

void Inquiry::reconsider(const fleet::Fleet& fleet) {
  wants_.clear();
  want_jobs();
  if (wants_.empty()) {
    for (auto& [read, query] : reads_of_holds(gathered_, repo_.name, made_)) want(read, std::move(query));
  }
  if (wants_.empty()) want_clues();
  if (wants_.empty() && fleet.repos.contains(repo_.id)) look_around(fleet);
}

// The fleet follows one that is unfinished, which a wait's cause rests on.
void Inquiry::take_run(fleet::Observer& observer, const fleet::RunReport& report, Time at) {
  if (focus_.job == 0 && focus_.attempt > report.attempt) {
    failure_ = absence_of(fmt::format("the run has no attempt {}", focus_.attempt));
    return;
  }
  fleet::Run& run = gathered_.runs[report.id];
  const auto earlier = earlier_runs_.extract(report.id);
  if (earlier && report.completed() && !run.health.up() &&
      std::tie(earlier.mapped().attempt, earlier.mapped().updated) == std::tie(report.attempt, report.updated)) {
    run.jobs = std::move(earlier.mapped().jobs);
    run.health.succeed(at);
    made_.insert({.endpoint = Endpoint::jobs, .id = report.id});
  }
  static_cast<fleet::RunReport&>(run) = report;
  run.repo = repo_.id;
  const fleet::Fleet& fleet = observer.fleet();
  const fleet::Repo* repo = find_in(fleet.repos, repo_.id);
  if (repo && (!report.completed() || fleet.runs.contains(report.id))) observer.take_run(*repo, report, at);
}

void Inquiry::take_jobs(fleet::Observer& observer, fleet::Run& run, std::vector<fleet::JobReport> reports, Time at) {
  if (job_ && std::ranges::count(reports, job_->id, &fleet::JobReport::id) == 0) reports.push_back(*job_);
  const fleet::Fleet& fleet = observer.fleet();
  const fleet::Run* followed = find_in(fleet.runs, run.id);
  for (const fleet::JobReport& report : reports) {
    if (followed && report.attempt >= followed->attempt) observer.take_job(*followed, report, at);
    const fleet::Job* known = followed ? find_in(followed->jobs, report.id) : nullptr;
    fleet::Job& job = run.jobs[report.id] = job_from(report, repo_.id);
    job.run = run.id;
    job.pool = known ? known->pool : fleet::pool_that_could_run(fleet, repo_.scope, job.labels);
    if (known) job.runner_version = known->runner_version;
  }
  run.health.succeed(at);
  if (asker_ == Asker::command && fleet::has_unfinished_job(fleet, at)) observer.expect_own_runners(repo_);
}

void Inquiry::take_failure(const fleet::Fleet& fleet, const Read& read, const Listing* listing) {
  fleet::Run& run = gathered_.runs.at(read.id);
  judge::Clues& clues = take_clues(run, read, listing, fleet.policy);
  if (asker_ == Asker::api_client) clues.annotations.quote = clues.log.quote = {};
  if (const auto warning = version_warning_in(read, listing)) {
    run.jobs.at(read.item).runner_version = warning->running;
    gathered_.latest_version = std::max(gathered_.latest_version, std::optional(warning->latest));
  }
}

// Only the last commit of each push has runs, so the pull request's latest stands in for one that has none.
void Inquiry::take_absence_of_runs(const Read& read) {
  if (focus_.pull == 0 || made_.contains({.endpoint = Endpoint::pull})) {
    failure_ = absence_of_runs(focus_, commit_);
    return;
  }
  commit_.clear();
  made_.erase(read);
}

void Inquiry::succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) {
  const fleet::Fleet& fleet = observer.fleet();
  made_.insert(read);
  if (is_read_of_a_hold(read)) return take_hold(gathered_, read, &listing);
  if (!read.name.empty()) return neighbourhood_->take(gathered_, read, &listing, fleet.policy);
  switch (read.endpoint) {
    case Endpoint::pull: commit_ = listing.as<std::string>().front(); break;
    case Endpoint::job:
      job_ = listing.as<fleet::JobReport>().front();
      run_ = job_->run;
      break;
    case Endpoint::runs:
      if (listing.as<fleet::RunReport>().empty()) take_absence_of_runs(read);
      for (const fleet::RunReport& run : listing.as<fleet::RunReport>()) {
        if (is_replaced(run, listing.as<fleet::RunReport>())) {
          gathered_.replaced_failures += run.conclusion == "failure" ? 1 : 0;
          continue;
        }
        adopt_known_run(fleet, run.id, at);
        take_run(observer, run, at);
      }
      break;
    case Endpoint::run: take_run(observer, listing.as<fleet::RunReport>().front(), at); break;
    case Endpoint::jobs: take_jobs(observer, gathered_.runs.at(read.id), listing.as<fleet::JobReport>(), at); break;
    default: take_failure(fleet, read, &listing);
  }
}

void Inquiry::failed(const fleet::Fleet& fleet, const Read& read, const fleet::Failure& failure) {
  made_.insert(read);
  if (is_read_of_a_hold(read)) return take_hold(gathered_, read, nullptr);
  if (!read.name.empty()) return neighbourhood_->take(gathered_, read, nullptr, fleet.policy);
  if (read.endpoint == Endpoint::annotations) failure_of_annotations_ = failure;
  if (read.endpoint == Endpoint::log_end && !failure.is_refusal()) logs_to_try_again_.insert(read.item);
  if (read.endpoint != Endpoint::annotations && read.endpoint != Endpoint::log_end) {
    // The repository's runs can be read, so no permission is lacking.
    const fleet::Repo* repo = find_in(fleet.repos, repo_.id);
    const bool is_gone =
        failure.trouble == fleet::Trouble::not_found && read.endpoint != Endpoint::pull && repo && repo->health.up();
    failure_ = is_gone ? absence_of("GitHub has no such run or job, or it has been deleted") : failure;
    return;
  }
  take_failure(fleet, read, nullptr);
  if (read.endpoint != Endpoint::annotations || failure.trouble != fleet::Trouble::forbidden) return;
  // The other jobs' would be refused too.
  each_job_asked_about([&](const fleet::Run& run, const fleet::Job& job) {
    if (job.awaits_diagnosis) take_failure(fleet, {Endpoint::annotations, run.id, job.id}, nullptr);
  });
}

}  // namespace runnerwatch::github
