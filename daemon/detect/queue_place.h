#pragma once

#include "detect/queue_cause.h"

namespace runnerwatch::detect {

// A run that occupies runners which could take a waiting job.
struct Holder {
  const fleet::Job* job = nullptr;  // One of its jobs.
  std::size_t runners = 0;
};

// Where waiting jobs stand. Jobs that are alike share the walk through the runners.
class QueuePlaces {
 public:
  struct Outlook {
    std::optional<QueueCause> cause;  // Empty until its runner lists have been read.
    std::vector<Holder> holders;      // Those with the most first.
    std::vector<Time> rivals;  // When each job was queued that asks for other labels of the same pools, in order.
    std::size_t unknown_holders = 0;  // Busy runners whose jobs have not been read.
  };

  explicit QueuePlaces(const fleet::Overview& overview) : overview_(overview) {}

  const Outlook& outlook_of(const fleet::Job& job);
  // In its queue. GitHub doesn't promise to serve them first.
  std::size_t older_than(const fleet::Job& job);
  std::size_t walks() const { return outlooks_.size(); }

 private:
  using Likeness = std::tuple<fleet::Id, fleet::Id, std::uint64_t, std::string, bool>;

  const fleet::Overview& overview_;
  std::map<Likeness, Outlook> outlooks_;
  std::map<fleet::Id, std::size_t> older_;  // By job.
};

}  // namespace runnerwatch::detect
