#pragma once

#include "base/enums.h"
#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {

BOOST_DEFINE_ENUM_CLASS(Source, runners, jobs, repositories, versions, annotations, groups, prometheus)

enum class Sight {
  seen,
  late,   // It is read, but well behind its turns.
  blind,  // Its last read failed, none has been made, or the budget allows none.
};

// How far the budget has pushed reads past their turns. The planner knows that; GitHub doesn't say it.
struct Lateness {
  struct OfScope {
    Duration runners{};
    Duration queues{};                // Those that find waiting jobs.
    Duration lost_jobs{};             // Those that find how jobs ended.
    Duration failures{};              // Of those, the ones that nothing stands in for.
    Time reads_resume_at = long_ago;  // When it next allows any request.
    Time behind_since = never;        // By more than `blind_after`.
    // Why.
    Time short_of_budget_at = long_ago;
    Time took_the_whole_hour_at = long_ago;
    std::int64_t spent_by_others = 0;
    Duration reply_time{};

    Duration worst() const { return std::max({runners, queues, failures}); }
  };
  // A runner list's turn came, and the budget said no. It ends with the next reading.
  struct Hold {
    Time since;
    Time last_read;
  };

  std::map<std::string, OfScope> scopes;
  std::map<std::string, Hold> lists;
};

inline const Lateness on_time;

struct Unread {
  std::string name;  // Of a repository, or of a runner list's owner.
  Failure failure;
  Time since;
  Time tried_at;
  bool hides_something = true;  // Not so for a runner list in which no runner is known.
};

// One source in one scope.
struct SourceView {
  std::string scope;
  Source kind = Source::runners;
  Health health;
  bool read_once = false;
  Sight sight = Sight::blind;
  Time blind_since = never;  // Only if a read has failed or has been held back.
  Duration late_by{};
  Duration failing_for{};      // For jobs, also that of finding new repositories.
  std::vector<Unread> unread;  // Parts that can't be read, and don't make the whole fail.
  // It is failing, and a fault could go unnoticed for that. Not so where the token is refused what only adds detail.
  bool hides_something = false;

  bool essential() const { return kind == Source::runners || kind == Source::jobs; }
  const Failure& why_blind() const;
};

// How long a fault may take to become an incident, with the general thresholds.
struct Delay {
  std::string scope;
  std::string_view fault;
  Duration promised{};
  Duration late_by{};
  Duration failing_for{};

  Duration achieved() const { return promised + std::max(late_by, failing_for); }
};

// The one answer to "can we see?", for one moment.
class Visibility {
 public:
  // Where a finding's evidence is: its scope, and within that these runner lists and repositories.
  struct Place {
    std::string scope;
    std::set<std::string> lists;
    std::set<Id> repos;
  };

  Visibility(const Fleet& fleet, const Lateness& lateness, Time now);

  const std::vector<SourceView>& sources() const { return sources_; }
  // The worse of the runners and the jobs, in one scope or in all.
  Sight worst(std::string_view scope = "") const;
  // One of the two has been blind for `blind_after`, or the token is refused.
  bool is_blacked_out(const std::string& scope) const;
  // Every scope's runners and jobs have been read once.
  bool is_ready() const;
  std::vector<Delay> delays() const;
  Lateness::OfScope lateness_of(const std::string& scope) const;

  // Whether the source is good enough there to show that something is wrong,
  bool shows_faults(Source source, const Place& place) const;
  // and to show that nothing is, for which no failing read may be hiding how a recent job went.
  bool rules_out_faults(Source source, const Place& place) const;
  // Whether no job of the scope can be running unseen, as far as the token reaches.
  bool shows_every_job(const std::string& scope) const;

  bool is_fresh(const RunnerList& list) const;
  bool is_fresh(const Run& run) const;
  // Not read now, and for too long to go by what it last showed.
  bool is_unreadable(const RunnerList& list) const;

 private:
  Time held_since(const RunnerList& list) const;
  bool reads_have_stopped(const std::string& scope) const;
  SourceView runners_of(const std::string& scope) const;
  SourceView jobs_of(const std::string& name, const Scope& scope) const;
  void judge(SourceView& view, bool is_stopped) const;

  const Fleet& fleet_;
  const Lateness& lateness_;
  Time now_;
  std::vector<SourceView> sources_;
};

// The runner lists without which the scope is blind.
std::vector<const RunnerList*> essential_lists(const Fleet& fleet, const std::string& scope);

}  // namespace runnerwatch::fleet
