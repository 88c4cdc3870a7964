#pragma once

#include <list>
#include <map>
#include <vector>

#include "github/budget.h"
#include "github/fetch.h"
#include "github/planner.h"
#include "github/watch.h"
#include "http/call.h"

namespace runnerwatch::github {

// Keeps the fleet up to date from GitHub's REST API, within the budget. It has no socket and no clock.
class Poller {
 public:
  // By endpoint and status; status 0 stands for no reply.
  using RequestCounts = std::map<std::pair<Endpoint, int>, std::uint64_t>;

  Poller(Options options, fleet::Fleet& fleet);

  // After the fleet's policy has changed.
  void reconfigure(Options options);

  // The requests to send now.
  std::vector<http::Call> advance(Time now);
  // When `advance` will next have something to do, unless a reply comes first.
  Time next_wake(Time now) const;

  // For a single reading: all has been tried, or the rest would have to wait for the rate limit.
  bool exhausted(Time now) const;

  std::size_t reads_left() const { return active_.size() + planner_.waiting(); }

  std::uint64_t replies() const;
  const RequestCounts& request_counts() const { return request_counts_; }
  std::optional<std::int64_t> remaining() const { return budget_.remaining(); }

 private:
  struct Active {
    Read read;
    Priority priority;
    Fetch fetch;
    Time began;
    bool in_flight = false;
    bool abandoned = false;  // Begun under another configuration.
  };
  using ActiveList = std::list<Active>;
  enum class Credential { untried, usable, refused };

  Watch& watch_for(Endpoint endpoint);
  Time replan_at() const;
  void replan(Time now);
  void note_delays(Time now);
  Time next_start(Priority priority, Time now) const;
  void start(Priority priority, Time now, std::vector<http::Call>& calls);
  http::Call send(ActiveList::iterator active, Time now);
  void take(ActiveList::iterator active, const http::Result& result, Time sent, Time now);
  void account_for(Endpoint endpoint, const http::Result& result, Time sent, Time now);
  void finish(Active& active, const Fetch::Outcome& outcome, Time now);

  Options options_;
  fleet::Fleet& fleet_;
  Budget budget_;
  Planner planner_;
  std::vector<std::unique_ptr<Watch>> watches_;
  ActiveList active_;
  RequestCounts request_counts_;
  Time planned_at_ = long_ago;
  bool learnt_since_plan_ = true;
  Credential credential_ = Credential::untried;
  Time last_other_start_ = long_ago;  // Of a read that is not a runner list.
};

}  // namespace runnerwatch::github
