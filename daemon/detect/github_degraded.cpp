#include "detect/github_degraded.h"

#include <set>


#include "base/collections.h"
#include "detect/parts.h"
#include "detect/detector.h"
#include "detect/queue_cause.h"
#include "fleet/facts/titles.h"

namespace runnerwatch::detect {
namespace {

using fleet::Job;

constexpr std::string_view kind_of_trouble = "github_degraded";
constexpr std::string_view cause_of_waits = "jobs_not_starting";
constexpr std::string_view cause_of_a_report = "status_page";
constexpr int intervals_that_a_status_holds = 10;

bool page_reports_trouble(const fleet::Survey& survey) {
  const fleet::StatusPage& page = survey.fleet.status_page;
  return !page.trouble.empty() &&
         survey.now - page.read_at < intervals_that_a_status_holds * survey.fleet.policy.interval;
}

// Half of `queue_wait` will do for all but one job, so that GitHub is named before the first queue is told by itself.
bool has_waited_long(const fleet::Survey& survey, const Job& job) {
  return job.confirmed_wait() >= survey.fleet.thresholds(job).queue_wait / 2 &&
         survey.visibility.is_fresh(survey.fleet.runs.at(job.run));
}

// One that others have overtaken waits for a reason of its own: a retired label, or the plan's limit.
// In an outage the odd job gets through, which doesn't end it.
std::vector<const Job*> stalled_hosted_jobs(const fleet::Survey& survey, bool is_open) {
  const Time after = survey.hosted.last_start - (is_open ? survey.fleet.policy.detect.queue_wait : 0s);
  std::vector<const Job*> jobs = survey.hosted.waiting;
  std::erase_if(jobs, [&](const Job* job) { return job->queued_at < after || !has_waited_long(survey, *job); });
  std::ranges::sort(jobs, {}, &Job::queued_at);
  return jobs;
}

bool was_served_since(const fleet::Fleet& fleet, const fleet::ScopedName& queue, Time since) {
  const auto* history = find_in(fleet.queues, queue);
  return history && std::ranges::any_of(history->starts, [&](const auto& start) { return start.second.at > since; });
}

// The runner list shows a start minutes before its job is read.
bool took_a_job_since(const fleet::PoolView& pool, Time since) {
  return std::ranges::any_of(pool.runners, [&](const fleet::RunnerView& view) {
    const fleet::Work& work = view.runner->work;
    return (work.busy_since != never && work.busy_since > since) || work.unseen_job_began > since;
  });
}

// The fleet's queues that wait with nothing wrong here.
struct Stall {
  std::vector<const fleet::QueueView*> queues;
  std::set<fleet::ScopedName> idle_pools;
  std::set<fleet::ScopedName> halted_pools;  // Those of them that have lately been handed no other job either.
  bool is_overdue = false;
  Time since = never;
};

Stall stalled_queues(const fleet::Survey& survey, const std::vector<const Job*>& hosted, const OpenFindings& open) {
  const fleet::Fleet& fleet = survey.fleet;
  const Time first_sign = hosted.empty() ? fleet.status_page.trouble_since : hosted.front()->queued_at;
  const Time last_well = std::max(survey.hosted.last_start, first_sign - fleet.job_memory());
  Stall stall;
  for (const auto& [name, queue] : survey.queues) {
    const auto witness =
        std::ranges::find_if(queue.jobs, [&](const Job* job) { return has_waited_long(survey, *job); });
    const auto cause = witness == queue.jobs.end() ? std::nullopt : why_waiting_so_far(survey, **witness, nullptr);
    if (!cause || !may_be_githubs_doing(cause->cause)) continue;
    const Job& job = **witness;
    const bool has_idle_runners = cause->cause == "not_dispatching";
    // The page alone doesn't explain a wait during which GitHub's own runners took jobs.
    if (hosted.empty() && (!has_idle_runners || survey.hosted.last_start > job.queued_at)) continue;
    const Finding* known = last_finding(open, {"queue_starved", name.scope, name.name});
    const bool is_older = known && known->cause == cause->cause && known->caused_by != key_of_github(fleet) &&
                          known->since + fleet.thresholds(job).queue_wait < last_well;
    if (is_older || (known && known->drains())) continue;
    stall.queues.push_back(&queue);
    stall.since = std::min(stall.since, job.queued_at);
    if (!has_idle_runners) continue;
    const fleet::ScopedName pool{cause->runners.front()->list->scope, cause->runners.front()->runner->pool};
    stall.idle_pools.insert(pool);
    const Time lately = survey.now - fleet.thresholds(job).queue_wait / 2;
    if (!was_served_since(fleet, name, lately) && !took_a_job_since(survey.pools.at(pool), lately))
      stall.halted_pools.insert(pool);
    stall.is_overdue = stall.is_overdue || fleet::is_overdue(fleet, job);
  }
  return stall;
}

void add_stall(Finding& finding, const fleet::Survey& survey, const Stall& stall,
                    const std::vector<const Job*>& hosted) {
  std::vector<std::string> titles;
  for (const fleet::ScopedName& pool : stall.idle_pools) {
    finding.pools.push_back(pool.name);
    titles.push_back(fleet::title_of(survey.fleet, pool));
  }
  for (const fleet::QueueView* queue : stall.queues) {
    count_waiting(finding, survey.fleet, *queue);
    for (const Job* job : queue->jobs) finding.add(ref_to(survey.fleet, *job));
  }
  finding.cause = cause_of_waits;
  finding.since = std::max(std::min(finding.since, stall.since), survey.hosted.last_start);
  finding.details = Outage{true, !hosted.empty()};
  finding.clues.push_back({.kind = Clue::Kind::idle_pools, .names = titles});
  if (!hosted.empty())
    finding.clues.push_back({.kind = Clue::Kind::hosted_jobs_wait, .count = hosted.size(), .length = hosted.front()->confirmed_wait()});
}

std::vector<Finding> find_trouble(const fleet::Survey& survey, const OpenFindings& open) {
  const fleet::Fleet& fleet = survey.fleet;
  const Finding* last = last_finding(open, key_of_github(fleet));
  const bool held_up_jobs = last && last->cause == cause_of_waits;
  const bool is_reported = page_reports_trouble(survey);
  const auto hosted = stalled_hosted_jobs(survey, held_up_jobs);
  if (hosted.empty() && !is_reported) return {};
  const Stall stall = stalled_queues(survey, hosted, open);
  // Starts are forgotten in time, so a far older job may have been overtaken unseen.
  const bool shows_by_itself = stall.halted_pools.size() >= 2 && stall.is_overdue && !hosted.empty() &&
                               hosted.back()->queued_at > stall.since - fleet.job_memory();
  const bool holds_us_up =
      shows_by_itself || (is_reported && stall.is_overdue) || (held_up_jobs && !stall.idle_pools.empty());
  if (!holds_us_up && !is_reported) return {};

  Finding finding{.key = key_of_github(fleet),
                  .cause = last ? last->cause : std::string(cause_of_a_report),
                  .since = is_reported ? fleet.status_page.trouble_since : survey.now,
                  .confirmed_at = survey.now,
                  .details = Outage{}};
  const fleet::StatusPage& page = fleet.status_page;
  if (is_reported) finding.clues = {{.kind = Clue::Kind::status_page, .name = page.trouble, .at = page.trouble_since}};
  if (holds_us_up) add_stall(finding, survey, stall, hosted);
  return {std::move(finding)};
}

std::optional<Ending> end_of_report(const fleet::Survey& survey) {
  const fleet::Fleet& fleet = survey.fleet;
  if (fleet.status_page.read_at != long_ago && fleet.status_page.trouble.empty())
    return Ending{Resolution::recovered, Ending::Why::by_status_page};
  const Duration window = fleet.policy.detect.failure_window;
  if (survey.now < std::max(fleet.status_page.read_at, fleet.started) + window) return std::nullopt;
  return Ending{Resolution::window_passed, Ending::Why::by_status_page};
}

std::optional<Ending> end_of_trouble(const fleet::Survey& survey, const Finding& last) {
  if (last.cause != cause_of_waits || last.waiting.empty()) return end_of_report(survey);
  const auto is_held_up = [&](const fleet::ScopedName& queue) {
    return std::ranges::find(last.waiting, queue.name, &Waiting::runs_on) != last.waiting.end();
  };
  const Time lately = last.confirmed_at - survey.fleet.policy.detect.queue_wait / 2;
  const auto was_served = [&](const fleet::ScopedName& queue) { return was_served_since(survey.fleet, queue, lately); };
  const bool any_was_served = std::ranges::any_of(
      survey.fleet.queues, [&](const auto& queue) { return is_held_up(queue.first) && was_served(queue.first); });
  const bool any_is_stuck = std::ranges::any_of(
      survey.queues, [&](const auto& queue) { return is_held_up(queue.first) && !was_served(queue.first); });
  // It recovers a part at a time, so a queue is given that long before its wait is taken for our own fault.
  if (any_is_stuck && survey.now < last.confirmed_at + survey.fleet.policy.detect.queue_wait) return std::nullopt;
  const bool others_are_served = any_is_stuck && std::ranges::any_of(survey.fleet.queues, [&](const auto& queue) {
                                   return was_served_since(survey.fleet, queue.first, last.confirmed_at);
                                 });
  if (any_was_served || others_are_served || survey.hosted.last_start > lately)
    return Ending{Resolution::recovered};
  if (!any_is_stuck)
    return Ending{Resolution::jobs_cancelled};
  const bool is_seen_stuck = std::ranges::any_of(survey.queues, [&](const auto& queue) {
    return is_held_up(queue.first) && has_waited_long(survey, *queue.second.jobs.front());
  });
  if (!is_seen_stuck) return std::nullopt;
  if (survey.fleet.status_page.trouble_seen_at >= last.since) return end_of_report(survey);
  const Duration window = survey.fleet.policy.detect.failure_window;
  if (survey.now < last.confirmed_at + window) return std::nullopt;
  return Ending{Resolution::window_passed};
}

// It spans the scopes, so it asks of each job whether that is fresh.
Needs needs_nothing(const Finding& /*finding*/) { return {}; }

}  // namespace

Key key_of_github(const fleet::Fleet& fleet) {
  const std::string& url = fleet.policy.web_url;
  return {std::string(kind_of_trouble), url.substr(url.rfind('/') + 1)};
}

Detector github_degraded() {
  return {.kind = kind_of_trouble,
          .needs = needs_nothing,
          .find = find_trouble,
          .end = end_of_trouble};
}

}  // namespace runnerwatch::detect
