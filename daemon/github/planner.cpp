#include "github/planner.h"

namespace runnerwatch::github {
namespace {

std::size_t line_of(Priority priority) { return static_cast<std::size_t>(priority); }

Priority priority_when_due(const Read& read) {
  return read.endpoint == Endpoint::runners || read.endpoint == Endpoint::runner ? Priority::runners
                                                                                 : Priority::deadline;
}

}  // namespace

Planner::Planner(Duration interval, bool once) : interval_(interval), once_(once) {}

template <typename Change>
void Planner::change(const Read& read, Change apply) {
  Entry& entry = entries_[read];
  line_up(read, entry, false);
  apply(entry);
  line_up(read, entry, true);
}

void Planner::line_up(const Read& read, const Entry& entry, bool join) {
  if (entry.out || entry.not_before == never) return;
  const auto place = [&](Priority priority, Time turn) {
    if (turn == never) return;
    std::pair<Time, Read> key{std::max(turn, entry.not_before), read};
    if (join) {
      lines_.at(line_of(priority)).insert(std::move(key));
    } else {
      lines_.at(line_of(priority)).erase(key);
    }
  };
  place(priority_when_due(read), entry.turn.due);
  place(Priority::outcome, entry.turn.outcome);
  place(Priority::precaution, entry.turn.precaution);
  place(Priority::spare, entry.turn.wanted);
}

void Planner::plan(const Read& read, Turn turn) {
  if (once_) turn = {.due = long_ago};
  Entry& known = entries_[read];
  known.round = round_;
  known.first_planned = std::min(known.first_planned, round_began_);
  if (known.turn != turn) change(read, [&](Entry& entry) { entry.turn = turn; });
}

void Planner::begin_round(Time now) {
  ++round_;
  round_began_ = now;
}

void Planner::end_round() {
  std::erase_if(entries_, [&](const auto& entry) {
    const bool unwanted = entry.second.round != round_ && !entry.second.out;
    if (unwanted) line_up(entry.first, entry.second, false);
    return unwanted;
  });
}

Time Planner::next_turn(Priority priority) const {
  const auto& line = lines_.at(line_of(priority));
  return line.empty() ? never : line.begin()->first;
}

Duration Planner::late_by(Priority priority, Time now) const {
  Time since = now;
  // A read that has only just been found can be first in the line, ahead of those that have waited.
  for (const auto& [turn, read] : lines_.at(line_of(priority))) {
    if (turn >= since) break;
    since = std::min(since, std::max(turn, entries_.at(read).first_planned));
  }
  return now - since;
}

std::pair<Read, Cache> Planner::take(Priority priority) {
  std::pair<Read, Cache> taken{lines_.at(line_of(priority)).begin()->second, {}};
  change(taken.first, [&](Entry& entry) {
    entry.out = true;
    taken.second = std::move(entry.cache);
  });
  return taken;
}

void Planner::finish(const Read& read, Cache cache, Ending ending, Time now) {
  change(read, [&](Entry& entry) {
    entry.out = false;
    entry.cache = std::move(cache);
    entry.failures = ending == Ending::succeeded ? 0 : entry.failures + 1;
    entry.skipped = ending == Ending::skipped;
    if (once_) {
      entry.not_before = never;
    } else if (ending == Ending::succeeded) {
      entry.turn = {};
      entry.not_before = long_ago;
    } else if (entry.skipped) {
      // Each refusal is charged, and permissions seldom change.
      entry.not_before = now + back_off(10 * interval_, entry.failures, 120 * interval_);
    } else {
      entry.not_before = now + back_off(interval_, entry.failures, 10 * interval_);
    }
  });
}

void Planner::end_back_offs() {
  for (const auto& [read, entry] : entries_) {
    if (entry.failures == 0 || entry.skipped || once_) continue;
    change(read, [](Entry& waiting) { waiting.not_before = long_ago; });
  }
}

void Planner::reconfigure(Duration interval) {
  interval_ = interval;
  for (auto& [_, entry] : entries_) entry.skipped = false;
  end_back_offs();
}

}  // namespace runnerwatch::github
