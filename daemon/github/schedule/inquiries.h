#pragma once

#include <deque>

#include "github/schedule/inquiry.h"
#include "github/schedule/watch.h"

namespace runnerwatch::github {

// The inquiries that are under way or were made lately. Their reads are rationed once watching needs the budget.
class Inquiries final : public Watch {
 public:
  struct Answer {
    const Inquiry* inquiry =
        nullptr;           // Null while it must wait for others. It holds until the next call of anything here.
    bool is_final = true;  // If not, ask again in a moment.
  };

  explicit Inquiries(const fleet::Fleet& fleet) : Watch(fleet, {}) {}

  // Begins an inquiry, unless the same is under way or was just made.
  Answer ask(const fleet::Repo& repo, const Focus& focus, Inquiry::Asker asker, Time now);
  // Someone is looking at its jobs, so they are read if that was long ago.
  void look_at(const fleet::Run& run, Time now);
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
  std::size_t reads_left(const fleet::Repo& repo, Time now);
  void note_grant(const fleet::Repo& repo, Time now);
  bool has_room_for_another(const fleet::Repo& repo, Time now);

  std::map<int, Entry> entries_;  // By `Read::caller`.
  int last_number_ = 0;
  std::deque<Time> granted_at_;  // Within the last hour.
  std::set<std::string> scopes_with_spare_requests_;
  std::map<fleet::Id, Time> looked_at_;  // Runs.
  bool has_news_ = false;
};

}  // namespace runnerwatch::github
