#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "base/time.h"

namespace runnerwatch::github {

// What has been spent within a span that ends now.
class TrailingSum {
 public:
  explicit TrailingSum(Duration span) : span_(span) {}

  void add(Time now, std::int64_t amount) {
    for (; !entries_.empty() && entries_.front().at + span_ <= now; entries_.pop_front())
      gone_ = entries_.front().total;
    entries_.push_back({now, (entries_.empty() ? gone_ : entries_.back().total) + amount});
  }

  // At the same rate.
  std::int64_t an_hour(Time now) const {
    const auto first = std::ranges::upper_bound(entries_, now - span_, {}, &Entry::at);
    return first == entries_.end() ? 0 : (entries_.back().total - first->total) * 1h / span_;
  }

  // From when on it is at most `limit`, if nothing is added.
  Time within(std::int64_t limit) const {
    if (entries_.empty() || entries_.back().total - gone_ <= limit) return long_ago;
    const std::int64_t must_go = entries_.back().total - std::max<std::int64_t>(limit, 0);
    return std::ranges::lower_bound(entries_, must_go, {}, &Entry::total)->at + span_;
  }

  // Likewise, but `kept` must still fit into each span to come, spread evenly, however the past was bunched.
  Time within(std::int64_t limit, std::int64_t kept) const {
    Time earliest = within(limit);
    if (entries_.empty() || entries_.back().total - gone_ + kept <= limit) return earliest;
    for (std::size_t n = 0; n < entries_.size(); n += entries_.size() / samples + 1) {
      const std::int64_t room = limit - (entries_.back().total - (n == 0 ? gone_ : entries_[n - 1].total));
      if (room < kept)
        earliest = std::max(earliest, entries_[n].at + span_ -
                                          span_ * std::max<std::int64_t>(room, 0) / std::max<std::int64_t>(kept, 1));
    }
    return earliest;
  }

 private:
  static constexpr std::size_t samples = 60;
  struct Entry {
    Time at;
    std::int64_t total = 0;  // Of all so far.
  };

  Duration span_;
  std::deque<Entry> entries_;
  std::int64_t gone_ = 0;
};

}  // namespace runnerwatch::github
