#pragma once

#include <list>

#include "github/api/app_login.h"
#include "github/schedule/budget.h"
#include "github/schedule/inquiries.h"

namespace runnerwatch::github {

// By endpoint and status; status 0 stands for no reply.
using RequestCounts = std::map<std::pair<Endpoint, int>, std::uint64_t>;

// What is stored of the reading, so that a restart is charged only for what has changed.
struct Kept {
  std::map<Read, Cache> caches;
  std::map<std::string, Budget::Memory> budgets;  // By the credential's name.
};

// What all channels work on.
struct SharedState {
  fleet::Observer& observer;
  const fleet::Fleet& fleet;
  Plan plan;
  Watches watches;
  Kept stored;  // Until its first use.
  RequestCounts request_counts;
  bool learnt_since_plan = true;
  bool has_long_listing = false;

  Inquiries inquiries{fleet};

  Watch& watch_for(const Read& read);
};

// The reads that go by one credential, within its budget.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  Channel(std::string name, SharedState& shared, const Options& options);

  // Must come before all else. `account` is the one whose installation an App is to use.
  void connect(const Options& options, const Credential& credential, const std::string& account);
  // What is under way may be of something that is no longer watched.
  void abandon_reads();

  void begin_round(Time now) { planner_.begin_round(now - inherited_delay(now)); }
  // So that a restart doesn't count it from zero again.
  void remember_delay(Time now);

  void advance(Time now, std::vector<http::Call>& calls);
  Time next_wake(Time now) const;

  Planner& planner() { return planner_; }
  const Planner& planner() const { return planner_; }
  const Budget& budget() const { return budget_; }
  bool uses_an_app() const { return login_ != nullptr; }
  bool awaits_a_reply() const;
  Time asked_for_runners_at() const { return asked_for_runners_at_; }
  std::size_t reads_under_way() const { return active_.size(); }

 private:
  struct Active {
    Read read;
    Priority priority;
    Priority begun_as;
    Fetch fetch;
    Time began;
    const char* why;
    bool in_flight = false;
    bool abandoned = false;
  };
  using ActiveList = std::list<Active>;
  enum class TokenState { untried, usable, refused };

  Duration inherited_delay(Time now) const;
  Time next_login() const;
  bool awaits_login(Time now) const;
  Time next_start(Priority priority, Time now) const;
  void start(Priority priority, Time now);
  void carry_on(Priority priority, Time now, std::vector<http::Call>& calls);
  http::Call log_in(Time now);
  void take(ActiveList::iterator active, const http::Result& result, const std::string& token, Time sent, Time now);
  void count(Endpoint endpoint, const http::Result& result, Time sent, Time now);
  void note_token_state(const http::Result& result, Time now);
  void finish(ActiveList::iterator active, const Fetch::Outcome& outcome, Time now);

  std::string name_;
  SharedState& shared_;
  Credential credential_;
  Access access_;
  int job_logs_left_ = 0;  // To be read before a step's log is asked for again.
  std::unique_ptr<AppLogin> login_;
  int connections_ = 0;  // Tells a reply to an earlier credential.
  Budget budget_;
  Planner planner_;
  ActiveList active_;
  Cache empty_search_;  // Of runs. Its ETag fits every other that finds nothing.
  Duration behind_at_start_{};
  TokenState token_state_ = TokenState::untried;
  Time asked_for_runners_at_ = long_ago;
  Time last_other_start_ = long_ago;  // Of a read that is not of runners.
};

}  // namespace runnerwatch::github
