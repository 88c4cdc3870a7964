#include "replay/player.h"

#include "fleet/blame/verdict.h"

namespace runnerwatch::replay {
namespace {

using fleet::JobStatus;

bool is_within(const std::vector<TimeSpan>& in_order, Time now) {
  const auto later = std::ranges::upper_bound(in_order, now, {}, &TimeSpan::from);
  return later != in_order.begin() && now < std::prev(later)->to;
}

JobStatus status_at(const RecordedJob& job, Time now) {
  if (job.completed.value_or(never) <= now && job.started.value_or(long_ago) <= now) return JobStatus::completed;
  if (job.started.value_or(never) <= now) return JobStatus::running;
  return std::min(job.status, JobStatus::queued);
}

fleet::Id id_of_runner(const std::string& name) { return static_cast<fleet::Id>(stable_hash(name) >> 2); }

fleet::JobReport as_listed(const RecordedJob& job, Time now) {
  fleet::JobReport report = job;
  report.status = status_at(job, now);
  report.runner_id = 0;
  if (report.status == JobStatus::completed) {
    if (report.conclusion == "failure" && report.started && report.failed_step.name.empty())
      report.failed_step.name = "(not recorded)";
    return report;
  }
  report.conclusion.clear();
  report.completed = report.last_step = std::nullopt;
  report.failed_step = {};
  if (report.status == JobStatus::running) return report;
  report.started.reset();
  report.runner_name.clear();
  report.runner_group.clear();
  return report;
}

// With no cause on record, a failure is the change's own and a cancellation is a newer run's.
std::string_view cause_of(const RecordedJob& job) {
  const bool is_from_other_jobs =
      holds(std::array{"runner_failing", "runner_slow", "pool_failing", "fails_on_base"}, job.cause);
  if (!job.cause.empty() && !is_from_other_jobs) return job.cause;
  if (!job.started && *job.completed - job.created > one_day - 1min) return "no_runner";
  return job.conclusion == "cancelled" ? "superseded" : "job_failed";
}

void diagnose(fleet::Observer& observer, const fleet::Job& job, const RecordedJob& recorded, Time now) {
  if (!job.awaits_diagnosis) return;
  const std::vector<judge::Annotation> none;
  judge::Clues clues = fleet::clues_in(&none, job, observer.fleet().policy);
  const std::string_view cause = cause_of(recorded);
  // A recording doesn't say whether the log showed an error of the code.
  clues.log = {.state = cause == "job_failed" ? judge::Reading::State::unread : judge::Reading::State::read,
               .weight = judge::Reading::Weight::sign,
               .cause = std::string(cause),
               .shows_a_loss = judge::is_loss_of_runner(cause)};
  observer.take_clues(job, std::move(clues), now);
}

fleet::RunReport report_of_run(const std::vector<const RecordedJob*>& jobs, TimeSpan span, Time now) {
  const RecordedJob& first = *jobs.front();
  fleet::RunReport report{.id = first.run,
                          .attempt = first.attempt,
                          .status = "in_progress",
                          .created = span.from,
                          .updated = span.from,
                          .commit = first.commit,
                          .workflow = static_cast<fleet::Id>(stable_hash(first.workflow) >> 2),
                          .workflow_name = first.workflow,
                          .branch = stable_hash(first.branch),
                          .is_proposed = first.is_proposed && !first.branch.empty()};
  if (now < span.to) return report;
  report.status = "completed";
  report.updated = span.to;
  report.conclusion = "success";
  for (const RecordedJob* job : jobs) {
    if (job->conclusion != "success" && report.conclusion != "failure") report.conclusion = job->conclusion;
  }
  return report;
}

}  // namespace

Player::Player(const Recording& recording, std::vector<StaticRunner> runners, Time from)
    : runners_(std::move(runners)), from_(from) {
  std::map<std::pair<fleet::Id, int>, Attempt> attempts;
  for (const RecordedJob& job : recording.jobs) {
    repos_.try_emplace(job.repo);
    Attempt& attempt = attempts[{job.run, job.attempt}];
    attempt.span = {std::min(attempt.span.from, job.created),
                    std::max({attempt.span.to, job.completed.value_or(never), job.started.value_or(job.created)})};
    attempt.jobs.push_back(&job);
  }
  for (auto& [_, attempt] : attempts) attempts_.push_back(std::move(attempt));
  std::ranges::stable_sort(attempts_, {}, [](const Attempt& attempt) { return attempt.span.from; });
}

void Player::show(fleet::Observer& observer, Time now) {
  const fleet::Fleet& fleet = observer.fleet();
  if (shown_at_ == long_ago) meet_repos(observer, now);
  std::vector<const Attempt*> past;
  for (; next_ < attempts_.size() && attempts_[next_].span.from <= now; ++next_)
    (attempts_[next_].span.to < from_ - fleet.job_memory() ? past : under_way_).push_back(&attempts_[next_]);
  show_runners(observer, now);
  for (const Attempt* attempt : past) show_history(observer, *attempt);
  for (const auto& [_, repo] : fleet.repos) observer.take_runs(repo, {}, now);
  for (const auto& [_, org] : fleet.orgs) observer.take_success(org.groups_health, now);
  for (const Attempt* attempt : under_way_) show_run(observer, *attempt, now);
  std::erase_if(under_way_, [&](const Attempt* attempt) { return attempt->span.to <= now; });
  shown_at_ = now;
}

Time Player::next_activity(Time now) const {
  if (!under_way_.empty()) return now;
  return next_ < attempts_.size() ? attempts_[next_].span.from : never;
}

void Player::meet_repos(fleet::Observer& observer, Time now) {
  const fleet::Fleet& fleet = observer.fleet();
  std::map<std::string, std::vector<fleet::RepoReport>> listings;
  std::map<std::string, fleet::Id> ids;  // By the name in lower case.
  for (const auto& [id, named] : fleet.repos) ids[named.name] = id;
  for (auto& [name, id] : repos_) {
    const auto [known, is_new] = ids.try_emplace(lower(name), std::ssize(ids) + 1);
    id = known->second;
    if (is_new) listings[fleet::owner_of(name)].push_back({id, name});
  }
  for (const auto& [org, listing] : listings) observer.take_repos(org, listing, now);
}

void Player::show_runners(fleet::Observer& observer, Time now) const {
  const fleet::Fleet& fleet = observer.fleet();
  std::map<std::pair<std::string, std::string_view>, const RecordedJob*> at_work;
  for (const Attempt* attempt : under_way_) {
    for (const RecordedJob* job : attempt->jobs) {
      if (status_at(*job, now) == JobStatus::running && job->runner_group != "GitHub Actions")
        at_work[{fleet::owner_of(job->repo), job->runner_name}] = job;
    }
  }
  std::map<std::string, std::vector<fleet::RunnerReport>> listings;
  for (const StaticRunner& runner : runners_) {
    const bool has_a_job = at_work.erase({runner.owner, runner.name}) > 0;
    if (has_a_job || (now >= runner.registered.from && now < runner.registered.to)) {
      listings[runner.owner].push_back({.id = id_of_runner(runner.name),
                                        .name = runner.name,
                                        .labels = runner.labels,
                                        .online = !is_within(runner.offline, now),
                                        .busy = has_a_job || is_within(runner.at_unrecorded_work, now),
                                        .flagged_static = true});
    } else if (const fleet::RunnerList* list = find_in(fleet.lists, runner.owner);
               list && list->runners.contains(runner.name)) {
      observer.take_deletion_of_runner(*list, id_of_runner(runner.name), now);
    }
  }
  for (const auto& [runner, job] : at_work) {
    // GitHub lists no labels for a scale set's.
    listings[runner.first].push_back(
        {.id = job->id,
         .name = job->runner_name,
         .labels = fleet::names_a_scale_set(job->runner_name) ? fleet::Labels() : job->labels,
         .online = true,
         .busy = true});
  }
  for (const auto& [owner, list] : fleet.lists) observer.take_runners(list, listings[owner], now);
}

void Player::show_history(fleet::Observer& observer, const Attempt& attempt) const {
  fleet::Run run{report_of_run(attempt.jobs, attempt.span, never)};
  run.repo = repos_.at(attempt.jobs.front()->repo);
  const auto listing = list_of(attempt.jobs, [](const RecordedJob* job) -> fleet::JobReport { return *job; });
  observer.place_past_jobs(run, listing);
  observer.record_past_jobs(run);
}

void Player::show_run(fleet::Observer& observer, const Attempt& attempt, Time now) const {
  const fleet::Fleet& fleet = observer.fleet();
  const RecordedJob& first = *attempt.jobs.front();
  const fleet::Run* run = find_in(fleet.runs, first.run);
  if (!run || attempt.span.from > shown_at_ || attempt.span.to <= now) {
    observer.take_run(fleet.repos.at(repos_.at(first.repo)), report_of_run(attempt.jobs, attempt.span, now), now);
    run = find_in(fleet.runs, first.run);
  }
  if (!run) return;
  observer.confirm(*run, now);
  for (const RecordedJob* job : attempt.jobs) {
    if (job->created > now || (job->created <= shown_at_ && status_at(*job, shown_at_) == JobStatus::completed))
      continue;
    const fleet::Job* known = find_in(run->jobs, job->id);
    // A reading that shows no change only confirms it, at a fraction of the cost.
    if (known && known->status == status_at(*job, now)) {
      observer.confirm(*known, now);
      continue;
    }
    observer.take_job(*run, as_listed(*job, now), now);
    diagnose(observer, run->jobs.at(job->id), *job, now);
  }
  observer.take_jobs(*run, {}, now);
}

}  // namespace runnerwatch::replay
