#pragma once

#include "fleet/facts/policy.h"
#include "github/schedule/priority.h"

// How often things are read, and how the budget is shared. docs/reference/github.md sums it up.
namespace runnerwatch::github {

// So many `poll.interval`s.
struct Intervals {
  std::int64_t times = 1;
  std::int64_t parts = 1;

  Duration operator()(const fleet::Policy& policy) const { return of(policy.interval); }
  Duration of(Duration interval) const { return times * interval / parts; }
};

namespace cadence {

// A wait is promised within `queue_wait` + 2 intervals. A read may be this late, and the rest is for finding the cause.
inline constexpr Intervals slack_of_a_wait{3, 4};
// A read that is due within this is as good as made, as is one that was made so lately.
inline constexpr Intervals close_enough{2};
// For what changes slowly, or has been reported already: a running run's gauges, a starved job, a lost runner's job.
inline constexpr Intervals relaxed{4};
// After a doubt or a failure: soon, but not so soon that GitHub must give the same answer.
inline constexpr Intervals second_look{1, 2};
// For what people change by hand: repositories, groups, larger runners, releases and cut-offs.
inline constexpr Intervals settings{10};
// How long a read that opens no incident by itself can wait: a log, or why a job was cancelled.
inline constexpr Intervals leisure{10};
// After a change or a webhook, more are expected for this long.
inline constexpr Intervals lively{60};
// Until the first, lost jobs may be found late with no incident: by the second, for each 300 repositories.
inline constexpr Intervals first_pass_paid_off{150};
inline constexpr Intervals lateness_after_a_start{40};
// A stored page that has not been asked for by then is of something that is gone.
inline constexpr Intervals stored_pages{240};
// A runner by id is worth a request only if it beats the list by this much.
inline constexpr Intervals head_start{1, 10};
inline constexpr Duration usual_reply = 250ms;

// A failing read is tried after one interval, doubling up to this.
inline constexpr Intervals longest_back_off{10};
// Each refusal is charged, and permissions seldom change.
inline constexpr Intervals after_a_refusal{10};
inline constexpr Intervals after_many_refusals{120};

// Logs tell versions. An old one is looked at again soon, to see it mended. An image changes more often than a machine.
inline constexpr Intervals log_of_an_old_version{5};
inline constexpr Intervals log_of_an_image{120};
inline constexpr Intervals log_of_a_machine{720};
// So many are read at once at a start, and then one an interval.
inline constexpr int first_logs = 20;

// Runs that have stood still for a day are read so many times less often. Some stay so for weeks.
inline constexpr int dormant_factor = 12;
// Likewise a run or repository that webhooks tell of: reading it only repairs what they miss.
inline constexpr int audit_factor = 3;
// Likewise the gauges of a large fleet's repositories.
inline constexpr int large_fleet_factor = 2;
// A 304 is free of the hourly limit, but not of the one for each minute, so the quiet repositories share so many.
inline constexpr int quiet_repos_an_interval = 50;
// A lively one is charged.
inline constexpr int lively_repos_an_interval = 25;
// A search for a job that was never seen reads each lively repository, and no more than this many an interval.
inline constexpr int searched_repos_an_interval = 10;
// With more, quiet ones each keep to a slot, or the first pass would return as a wave that crowds out all else.
inline constexpr std::size_t most_repos_without_slots = 200;

// Planning walks the whole fleet, so after a reply it waits this long for more; and longer on a large fleet.
inline constexpr Intervals replanning{1, 10};
inline constexpr Intervals replanning_when_large{1, 4};
inline constexpr Duration longest_interval_for_replanning = 30s;
// Lateness is told in seconds.
inline constexpr Intervals noting_lateness{1, 30};

}  // namespace cadence

// The longest that a repository may go unread, if a job is to be found before its `queue_wait` is over.
inline Duration discovery_period(const fleet::Policy& policy) {
  return std::max(policy.interval, policy.shortest(&fleet::Thresholds::queue_wait) - policy.interval);
}

// Likewise a run that webhooks tell of, if a job whose webhook was lost is to be found within three times the promise.
inline Duration audit_period(const fleet::Policy& policy) {
  const Duration promised = policy.promised_for_a_wait(policy.shortest(&fleet::Thresholds::queue_wait));
  return cadence::audit_factor * promised - cadence::close_enough(policy);
}

// How long a running job may go unread, if its loss is to be found in time, annotations and all.
inline Duration loss_period(const fleet::Policy& policy, const fleet::Thresholds& thresholds) {
  return thresholds.offline_after + policy.interval;
}

namespace share {

// What reads of one priority may take. Each leaves room for those above it.
struct OfPriority {
  double of_the_minute;  // Of a minute's requests and response time.
  double of_the_hour;    // Of the charged requests of any 60 minutes.
  double kept;           // Of the hour: what those above it are expected to need.
  double burst_left;     // Of the burst allowance: what it must leave.
};

inline constexpr std::array<OfPriority, priorities.size()> by_priority{{
    {1.0, 1.0, 0.0, 0.0},      // runners: without them nothing is seen.
    {0.9, 0.995, 0.25, 0.02},  // deadline: the lists of 2,000 runners take a quarter of the hour.
    {0.8, 0.97, 0.72, 0.1},    // outcome: with deadlines, such a fleet takes nearly three quarters.
    {0.7, 0.96, 0.72, 0.3},    // counting: the report rests on it.
    {0.6, 0.875, 0.73, 0.6},   // precaution: most of the burst is kept for an incident, which brings many reads.
    {0.5, 0.85, 0.74, 0.75},   // spare: the first of the present to go without.
    {0.3, 0.6, 0.5, 0.8},      // past: only on a token that has room, and never out of what an incident would need.
}};

// Of what is left of the hour, so much may be spent at once, as at a start.
inline constexpr double burst = 0.4;
// GitHub allows 90 s a minute, and the replies under way will add to it.
inline constexpr Duration response_time_per_minute = 80s;

// Of the hourly limit, for all who ask the daemon to explain something; and the most for one question.
inline constexpr double of_visitors = 0.05;
inline constexpr std::size_t reads_of_a_visitor = 40;
inline constexpr std::int64_t usual_hourly_limit = 5000;

// Reads under way at once. GitHub's own servers, which have an hourly limit, ask for few.
inline constexpr std::size_t places_with_a_limit = 4;
inline constexpr std::size_t places_without_a_limit = 10;
// Beyond those, in case the others hang.
inline constexpr std::size_t places_for_runners = 2;
// The past is read only while fewer than these are taken.
inline constexpr std::size_t places_for_the_past = 2;
// A log's store has no such limit, and must hold up nothing if it hangs.
inline constexpr std::ptrdiff_t places_at_log_store = 8;

}  // namespace share

}  // namespace runnerwatch::github
