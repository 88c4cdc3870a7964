#include "github/schedule/planner.h"

#include "github/schedule/cadence.h"

namespace runnerwatch::github {
namespace {

std::size_t line_of(Priority priority) { return static_cast<std::size_t>(priority); }

When when_at(Priority priority, const Read& read, const ReadTimes& times) {
  const bool is_of_runners = read.endpoint == Endpoint::runners || read.endpoint == Endpoint::runner;
  switch (priority) {
    case Priority::runners: return is_of_runners ? times.due : When{};
    case Priority::deadline: return is_of_runners ? When{} : times.due;
    case Priority::outcome: return times.outcome;
    case Priority::counting: return times.counting;
    case Priority::precaution: return times.precaution;
    case Priority::spare: return times.spare;
    case Priority::past: break;
  }
  return times.past;
}

}  // namespace

Planner::Planner(Duration interval, bool once) : interval_(interval), once_(once) {}

template <typename Change>
void Planner::change(const Read& read, Change apply) {
  auto& [key, entry] = *entries_.try_emplace(read).first;
  line_up(key, entry, false);
  apply(entry);
  line_up(key, entry, true);
}

void Planner::line_up(const Read& read, const Entry& entry, bool join) {
  if (entry.out || entry.not_before == never) return;
  for (const Priority priority : priorities) {
    const Time turn = when_at(priority, read, entry.times).at;
    if (turn == never) continue;
    const Place key{std::max(turn, entry.not_before), &read};
    auto& lines = lines_.at(line_of(priority));
    const Leeway leeway = priority == Priority::deadline ? entry.times.leeway : Leeway::ordinary;
    if (join) {
      lines[leeway].insert(key);
    } else if (lines[leeway].erase(key); lines[leeway].empty()) {
      lines.erase(leeway);
    }
  }
}

void Planner::plan(const Read& read, ReadTimes times) {
  if (once_)
    times = {.due = {long_ago, sooner(sooner(times.due, times.outcome), sooner(times.counting, times.precaution)).why}};
  Entry& known = entries_[read];
  known.round = round_;
  known.first_planned = std::min(known.first_planned, round_began_);
  if (known.times != times) change(read, [&](Entry& entry) { entry.times = times; });
}

void Planner::begin_round(Time known_since) {
  ++round_;
  round_began_ = known_since;
}

void Planner::end_round() {
  std::erase_if(entries_, [&](const auto& entry) {
    const bool unwanted = entry.second.round != round_ && !entry.second.out;
    if (unwanted) line_up(entry.first, entry.second, false);
    return unwanted;
  });
}

std::size_t Planner::waiting() const {
  std::size_t count = 0;
  for (const Priority priority : {Priority::runners, Priority::deadline}) {
    for (const auto& [_, line] : lines_.at(line_of(priority))) count += line.size();
  }
  return count;
}

Time Planner::next_turn(Priority priority) const {
  Time next = never;
  for (const auto& [_, line] : lines_.at(line_of(priority))) next = std::min(next, line.begin()->at);
  return next;
}

Duration Planner::late_by(Priority priority, Time now) const {
  Time since = now;
  for (const auto& [_, line] : lines_.at(line_of(priority))) {
    // A read that has only just been found can be first in the line, ahead of those that have waited.
    for (const auto& [turn, read] : line) {
      if (turn >= since) break;
      since = std::min(since, std::max(turn, entries_.at(*read).first_planned));
    }
  }
  return now - since;
}

Planner::Taken Planner::take(Priority priority, Time now) {
  const auto urgency = [&](const std::pair<const Leeway, Line>& line) {
    const Time turn = std::max(line.second.begin()->at, now - one_day);
    return turn > now ? to_seconds(now - turn) : to_seconds(now - turn + interval_) / static_cast<int>(line.first);
  };
  Taken taken{*std::ranges::max_element(lines_.at(line_of(priority)), {}, urgency)->second.begin()->read};
  change(taken.read, [&](Entry& entry) {
    entry.out = true;
    taken.cache = std::move(entry.cache);
    taken.why = entry.failures > 0 ? "it failed last time" : when_at(priority, taken.read, entry.times).why;
  });
  return taken;
}

void Planner::finish(const Read& read, Cache cache, ReadResult result, Time now) {
  change(read, [&](Entry& entry) {
    entry.out = false;
    entry.cache = std::move(cache);
    entry.failures = result == ReadResult::succeeded ? 0 : entry.failures + 1;
    entry.skipped = result == ReadResult::skipped;
    if (once_) {
      entry.not_before = never;
    } else if (result == ReadResult::succeeded) {
      entry.times = {};
      entry.not_before = long_ago;
    } else if (entry.skipped) {
      entry.not_before = now + back_off(cadence::after_a_refusal.of(interval_), entry.failures,
                                        cadence::after_many_refusals.of(interval_));
    } else {
      entry.not_before = now + back_off(interval_, entry.failures, cadence::longest_back_off.of(interval_));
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
