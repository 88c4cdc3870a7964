#pragma once

#include <map>
#include <set>

#include "github/api/fetch.h"
#include "github/schedule/priority.h"

namespace runnerwatch::github {

enum class ReadResult {
  succeeded,
  failed,
  skipped,  // Refused, and the rest can do without it.
};

// Keeps when each read is due, and hands out the most pressing one.
class Planner {
 public:
  struct Taken {
    Read read;
    Cache cache;  // What it kept from last time.
    const char* why = "";
  };

  // With `once`, no read is handed out a second time.
  Planner(Duration interval, bool once);
  // The lines point into the entries, so it can be moved but not copied.
  Planner(Planner&&) = default;
  Planner& operator=(Planner&&) = default;

  // Sets or moves a read's times. It doesn't shorten the wait after a failure.
  void plan(const Read& read, ReadTimes times);
  // A read that is not planned between these two is dropped, with its cache. One that is new has been known since then.
  void begin_round(Time known_since);
  void end_round();

  // The reads that have a deadline and aren't out.
  std::size_t waiting() const;
  Time next_turn(Priority priority) const;
  // For how long that read has been both known of and due.
  Duration late_by(Priority priority, Time now) const;
  // Of the reads whose turn has come, the one that is latest for its leeway. It is out until `finish`.
  Taken take(Priority priority, Time now);

  template <typename Visit>
  void each_cache(const Visit& visit) const {
    for (const auto& [read, entry] : entries_) visit(read, entry.cache);
  }

  // After a success the read has no turn until it is given one. After a failure it keeps it, and backs off.
  void finish(const Read& read, Cache cache, ReadResult result, Time now);
  // GitHub answers again, so what failed in the outage need not wait any longer.
  void end_back_offs();
  // After a reload, all that failed is tried again at once.
  void reconfigure(Duration interval);

 private:
  struct Place {
    Time at;
    const Read* read = nullptr;  // A key of `entries_`.

    bool operator<(const Place& other) const { return std::tie(at, *read) < std::tie(other.at, *other.read); }
  };
  using Line = std::set<Place>;
  struct Entry {
    ReadTimes times;
    Time first_planned = never;
    Time not_before = long_ago;
    int failures = 0;
    unsigned round = 0;
    bool skipped = false;
    bool out = false;
    Cache cache;
  };

  template <typename Change>
  void change(const Read& read, Change apply);
  void line_up(const Read& read, const Entry& entry, bool join);

  Duration interval_;
  bool once_;
  unsigned round_ = 0;
  Time round_began_ = long_ago;
  std::map<Read, Entry> entries_;
  std::array<std::map<Leeway, Line>, priorities.size()> lines_;  // By priority. None is empty.
};

}  // namespace runnerwatch::github
