#include "github/schedule/inquiry.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "fleet/blame/verdict.h"
#include "fleet/observe/observer.h"
#include "github/schedule/cadence.h"
#include "github/schedule/run_reader.h"
#include "github/schedule/holds.h"
#include "http/url.h"
#include "judge/sample.h"

namespace runnerwatch::github {
namespace {

using LogState = judge::Reading::State;

constexpr int most_logs = 40;

fleet::Failure absence_of(std::string what) {
  return {fleet::Trouble::not_found, std::move(what), "Check the address."};
}

bool may_be_cleared_by_peers(const fleet::Run& run, const fleet::Job& job, const fleet::Policy& policy) {
  if (!job.started || job.conclusion != "failure" || fleet::ran_on_standard_hosted_runner(job)) return false;
  const judge::Verdict verdict = fleet::verdict_on(run, job, "", policy);
  return judge::may_be_the_machines_doing(verdict.cause, policy.causes) &&
         (verdict.blame == judge::Blame::job || verdict.blame == judge::Blame::unknown);
}

bool has_unknown_labels(const fleet::Fleet& fleet, const fleet::Repo& repo, const fleet::Job& job) {
  const fleet::Run* run = find_in(fleet.runs, job.run);
  const fleet::Job* live = run ? find_in(run->jobs, job.id) : nullptr;
  if (!live || live->status != fleet::JobStatus::queued || live->hosted || live->labels.empty()) return false;
  const auto* history = find_in(fleet.queues, fleet::ScopedName{repo.scope, fleet::runs_on(*live)});
  return fleet.lists.at(repo.org_list).health.tried() && (!history || history->starts.empty()) &&
         fleet::pools_serving(fleet, repo, live->labels).empty();
}

}  // namespace

template <typename Visit>
void Inquiry::each_job_asked_about(Visit visit) {
  for (auto& [_, run] : dossier_.runs) {
    for (auto& [id, job] : run.jobs) {
      if (dossier_.asks_about(run, job)) visit(run, job);
    }
  }
}

Inquiry::Inquiry(const fleet::Fleet& fleet, const fleet::Repo& repo, Focus focus, Asker asker, Time now)
    : repo_(repo), focus_(focus), asker_(asker), run_(focus.job == 0 ? focus.run : 0) {
  dossier_.attempt = focus.attempt;
  dossier_.job = focus.job;
  for (const auto& [id, run] : fleet.runs) {
    if (run.repo == repo.id && run.jobs.contains(focus.job)) run_ = id;
  }
  adopt_known_run(fleet, run_, now);
}

// It stands until the run has been read, which one that is over or fresh need not be.
void Inquiry::adopt_known_run(const fleet::Fleet& fleet, fleet::Id id, Time now) {
  const fleet::Run* known = find_in(fleet.runs, id);
  if (!known || known->repo != repo_.id || (!known->health.last_success && known->jobs.empty())) return;
  if (focus_.job == 0 && focus_.attempt != 0 && focus_.attempt != known->attempt) return;
  fleet::Run& run = dossier_.runs[id] = *known;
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
  for (const auto& [_, run] : earlier.dossier_.runs) {
    for (const auto& [id, clues] : run.clues) {
      if (clues.annotations.is_known() && !clues.log.is_pending()) earlier_clues_.emplace(id, clues);
    }
  }
}

bool Inquiry::has_the_jobs() const {
  if (dossier_.runs.empty()) return false;
  return std::ranges::all_of(dossier_.runs, [&](const auto& entry) {
    const fleet::Run& run = entry.second;
    return run.health.up() || (focus_.pull != 0 && run.conclusion == "success");
  });
}

void Inquiry::want(const Read& read, Query query) {
  if (!made_.contains(read)) wants_.emplace(read, std::move(query));
}

void Inquiry::want_jobs() {
  const std::string home = owner_path(repo_.name);
  if (focus_.pull != 0) want({.endpoint = Endpoint::pull}, {fmt::format("{}/pulls/{}", home, focus_.pull)});
  if (!commit_.empty())
    want({.endpoint = Endpoint::runs}, {fmt::format("{}/actions/runs?head_sha={}", home, http::encode_path(commit_)),
                                        [](const Items&) { return true; }});
  if (focus_.job != 0 && run_ == 0)
    want({.endpoint = Endpoint::job}, {fmt::format("{}/actions/jobs/{}", home, focus_.job)});
  if (run_ != 0) want({.endpoint = Endpoint::run, .id = run_}, {fmt::format("{}/actions/runs/{}", home, run_)});
  if (!wants_.empty()) return;
  for (const auto& [id, run] : dossier_.runs) {
    want({.endpoint = Endpoint::jobs, .id = id},
         {fmt::format("{}/actions/runs/{}/jobs{}", home, id, run.attempt > 1 ? "?filter=all" : "")});
  }
}

void Inquiry::want_clues() {
  std::map<std::uint64_t, std::vector<judge::LikeFailure>> alike;
  each_job_asked_about([&](fleet::Run& run, const fleet::Job& job) {
    if (!fleet::did_not_succeed(job)) return;
    if (auto earlier = earlier_clues_.extract(job.id)) run.clues[job.id] = std::move(earlier.mapped());
    if (!run.clues.contains(job.id)) want({Endpoint::annotations, run.id, job.id}, annotations_query(repo_.name, job));
  });
  if (!wants_.empty()) return;
  each_job_asked_about([&](fleet::Run& run, const fleet::Job& job) {
    judge::Clues* clues = find_in(run.clues, job.id);
    if (!clues) return;
    // The daemon had no room for it, or let another run's speak for it.
    const bool was_passed_over = clues->log.state == LogState::unread || clues->log.state == LogState::borrowed;
    if (sampled_.insert(job.id).second && clues->wants_log && was_passed_over)
      clues->log = {.state = LogState::awaited};
    alike[clues->likeness].push_back({run.repo, clues});
  });
  for (const auto& [_, group] : alike) judge::sample_logs(group, {.that_agree = most_logs / 2, .at_most = most_logs});
  auto room = most_logs - std::ranges::count(made_, Endpoint::log_end, &Read::endpoint);
  each_job_asked_about([&](const fleet::Run& run, const fleet::Job& job) {
    const judge::Clues* clues = find_in(run.clues, job.id);
    if (clues && clues->log.state == LogState::chosen && room-- > 0)
      want({Endpoint::log_end, run.id, job.id}, log_end_query(repo_.name, job));
  });
}

void Inquiry::look_around(const fleet::Fleet& fleet) {
  const bool is_owner = asker_ == Asker::owner_of_token;
  each_job_asked_about([&](const fleet::Run& run, const fleet::Job& job) {
    if (neighbourhood_) return;
    if (has_unknown_labels(fleet, repo_, job) || (is_owner && may_be_cleared_by_peers(run, job, fleet.policy)))
      neighbourhood_.emplace(repo_, run, job, fleet.policy.detect.failure_window, is_owner);
  });
  if (!neighbourhood_) return;
  Wants wanted;
  neighbourhood_->want(dossier_, wanted);
  for (auto& [read, query] : wanted) want(read, std::move(query));
}

void Inquiry::reconsider(const fleet::Fleet& fleet) {
  wants_.clear();
  want_jobs();
  if (wants_.empty()) {
    for (auto& [read, query] : reads_of_holds(dossier_, repo_.name, made_)) want(read, std::move(query));
  }
  if (wants_.empty()) want_clues();
  if (wants_.empty() && fleet.repos.contains(repo_.id)) look_around(fleet);
}

// The fleet follows one that is unfinished, which a wait's cause rests on.
void Inquiry::take_run(fleet::Fleet& fleet, const fleet::RunReport& report, Time at) {
  if (focus_.job == 0 && focus_.attempt > report.attempt) {
    failure_ = absence_of(fmt::format("the run has no attempt {}", focus_.attempt));
    return;
  }
  fleet::Run& run = dossier_.runs[report.id];
  static_cast<fleet::RunReport&>(run) = report;
  run.repo = repo_.id;
  fleet::Repo* repo = find_in(fleet.repos, repo_.id);
  if (repo && (!report.completed() || fleet.runs.contains(report.id))) fleet::observe_run(fleet, *repo, report, at);
}

void Inquiry::take_jobs(fleet::Fleet& fleet, fleet::Run& run, std::vector<fleet::JobReport> reports, Time at) {
  if (job_ && std::ranges::count(reports, job_->id, &fleet::JobReport::id) == 0) reports.push_back(*job_);
  fleet::Run* followed = find_in(fleet.runs, run.id);
  for (const fleet::JobReport& report : reports) {
    if (followed && report.attempt >= followed->attempt) fleet::observe_job(fleet, *followed, report, at);
    const fleet::Job* known = followed ? find_in(followed->jobs, report.id) : nullptr;
    fleet::Job& job = run.jobs[report.id] = job_from(report, repo_.id);
    job.run = run.id;
    job.pool = known ? known->pool : fleet::queue_pool(fleet, repo_, job);
    if (known) job.runner_version = known->runner_version;
  }
  run.health.succeed(at);
  if (asker_ == Asker::owner_of_token && fleet::has_unfinished_job(fleet, at)) fleet::expect_own_runners(fleet, repo_);
}

void Inquiry::take_annotations(const fleet::Fleet& fleet, const Read& read, const Listing* listing) {
  fleet::Run& run = dossier_.runs.at(read.id);
  fleet::Job& job = run.jobs.at(read.item);
  const auto* annotations = listing ? &listing->as<judge::Annotation>() : nullptr;
  judge::Clues& clues = run.clues[job.id] = fleet::clues_in(annotations, job, fleet.policy);
  if (asker_ == Asker::visitor) clues.annotations.quote = {};
  if (const auto warning = annotations ? fleet::version_warning_in(*annotations) : std::nullopt) {
    job.runner_version = warning->running;
    dossier_.latest_version = std::max(dossier_.latest_version, std::optional(warning->latest));
  }
}

void Inquiry::succeeded(fleet::Fleet& fleet, const Read& read, const Listing& listing, Time at) {
  made_.insert(read);
  if (is_read_of_a_hold(read)) return take_hold(dossier_, read, &listing);
  if (!read.name.empty()) return neighbourhood_->take(dossier_, read, &listing, fleet.policy);
  switch (read.endpoint) {
    case Endpoint::pull: commit_ = listing.as<std::string>().front(); break;
    case Endpoint::job:
      job_ = listing.as<fleet::JobReport>().front();
      run_ = job_->run;
      break;
    case Endpoint::runs:
      if (listing.as<fleet::RunReport>().empty())
        failure_ = {fleet::Trouble::not_found, "the pull request's latest commit has no runs",
                    "See whether they await approval, or a conflict holds them back."};
      for (const fleet::RunReport& run : listing.as<fleet::RunReport>()) {
        adopt_known_run(fleet, run.id, at);
        take_run(fleet, run, at);
      }
      break;
    case Endpoint::run: take_run(fleet, listing.as<fleet::RunReport>().front(), at); break;
    case Endpoint::jobs: take_jobs(fleet, dossier_.runs.at(read.id), listing.as<fleet::JobReport>(), at); break;
    case Endpoint::annotations: take_annotations(fleet, read, &listing); break;
    default:
      fleet::Run& run = dossier_.runs.at(read.id);
      judge::Reading& log = run.clues.at(read.item).log =
          reading_of_log(listing, run.jobs.at(read.item), fleet.policy.causes);
      if (asker_ == Asker::visitor) log.quote = {};
  }
}

void Inquiry::failed(const fleet::Fleet& fleet, const Read& read, const fleet::Failure& failure) {
  made_.insert(read);
  if (is_read_of_a_hold(read)) return take_hold(dossier_, read, nullptr);
  if (!read.name.empty()) return neighbourhood_->take(dossier_, read, nullptr, fleet.policy);
  if (read.endpoint == Endpoint::log_end) {
    dossier_.runs.at(read.id).clues.at(read.item).log = {.state = LogState::missing};
  } else if (read.endpoint != Endpoint::annotations) {
    failure_ = failure;
  } else {
    failure_of_annotations_ = failure;
    take_annotations(fleet, read, nullptr);
    // The other jobs' would be refused too.
    if (failure.trouble != fleet::Trouble::forbidden) return;
    each_job_asked_about([&](const fleet::Run& run, const fleet::Job& job) {
      if (fleet::did_not_succeed(job) && !run.clues.contains(job.id))
        take_annotations(fleet, {Endpoint::annotations, run.id, job.id}, nullptr);
    });
  }
}

}  // namespace runnerwatch::github
