#pragma once

#include <deque>

#include "github/schedule/inquiry.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {

// The inquiries that are under way or were made lately. Anyone who reaches the daemon can ask, so their reads are few.
class Inquiries final : public Watch {
 public:
  struct Answer {
    const Inquiry* inquiry = nullptr;  // Null if too many are under way. It holds until the next call of anything here.
    bool is_final = true;              // If not, ask again in a moment.
  };

  explicit Inquiries(const fleet::Fleet& fleet) : Watch(fleet, {}) {}

  // Begins an inquiry, unless the same is under way or was just made.
  Answer ask(const fleet::Repo& repo, Focus focus, Inquiry::Asker asker, Time now);
  // Someone is waiting, so its reads are not to wait for the next round of planning.
  bool has_news() const { return has_news_; }
  void clear() { entries_.clear(); }

  void plan(Agenda& agenda, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(fleet::Observer& observer, const Read& read, const Listing& listing, Time at) override;
  ReadResult failed(fleet::Observer& observer, const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  struct Entry {
    Inquiry inquiry;
    Time began;
    bool is_rationed = true;
    std::set<Read> granted;
    Time answered_at = never;

    bool is_under_way(Time now) const;
  };

  void grant_reads(Entry& entry, Time now);
  std::size_t allowance(const fleet::Repo& repo) const;

  std::map<int, Entry> entries_;  // By `Read::caller`.
  int last_number_ = 0;
  std::deque<Time> granted_at_;  // Within the last hour.
  bool has_news_ = false;
};

}  // namespace runnerwatch::github
