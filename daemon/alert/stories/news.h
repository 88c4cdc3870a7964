#pragma once

#include "alert/stories/snapshot.h"

namespace runnerwatch::alert {

// A reason to tell of a story again.
struct News {
  enum class Reason {
    severity_rose,
    relapsed,  // To a severity that was told, after it had eased.
    grown,
    // The rest are news of its cause.
    another_cause,
    outlasted_its_cause,
    now_holds_up_jobs,
    cause_changed,
    cause_found,
    machine_shows_why,
    spread,
    pool_died,
    pool_lost_more,
    other_runners,
  };
  struct Growth {
    enum class Of { pools, runners, queues, jobs };

    Of of = Of::pools;
    std::size_t from = 0;
    std::size_t to = 0;
  };

  Reason reason = Reason::grown;
  std::string incident;  // The id of the one that it is about, if any.
  HostCause machine_cause = HostCause::host_down;
  detect::Severity rose_from = detect::Severity::info;
  std::vector<Growth> growth;

  bool is_a_rise() const { return reason < Reason::grown; }
  bool is_of_its_cause() const { return reason > Reason::grown; }
};

// All the news in `now` for one who was `told`: any rise in severity, then a new cause or else growth.
// Until `is_time_for_more`, growth and further pools that are hit are no news.
std::vector<News> news_between(const Snapshot& told, const Snapshot& now, bool is_time_for_more);

}  // namespace runnerwatch::alert
