#pragma once

#include "fleet/observe/observer.h"
#include "replay/static_runners.h"

namespace runnerwatch::replay {

// Shows a fleet what GitHub would have shown it at each moment of a recording.
class Player {
 public:
  // The runs that ended before `from` are the history, as if filled in.
  Player(const Recording& recording, std::vector<StaticRunner> runners, Time from);

  void show(fleet::Observer& observer, Time now);

  // When it next has anything but idle runners to show.
  Time next_activity(Time now) const;

 private:
  struct Attempt {
    TimeSpan span{never, long_ago};
    std::vector<const RecordedJob*> jobs;
  };

  void meet_repos(fleet::Observer& observer, Time now);
  void show_runners(fleet::Observer& observer, Time now) const;
  void show_history(fleet::Observer& observer, const Attempt& attempt) const;
  void show_run(fleet::Observer& observer, const Attempt& attempt, Time now) const;

  std::vector<StaticRunner> runners_;
  std::map<std::string, fleet::Id> repos_;  // By name.
  std::vector<Attempt> attempts_;           // By their starts.
  std::size_t next_ = 0;
  std::vector<const Attempt*> under_way_;
  Time from_;
  Time shown_at_ = long_ago;
};

}  // namespace runnerwatch::replay
