#pragma once

#include "fleet/facts/fleet.h"
#include "machines/identity.h"

namespace runnerwatch::machines {

using Losses = std::map<std::string, fleet::LossWindow>;  // By the runner's name.

// One look at Prometheus, in two steps however many runners it is about: where they are, and what happened there.
// Send each `request`, and hand over its result, until it is done.
class Round {
 public:
  static constexpr std::size_t most_runners = 1000;

  // It looks until `end`.
  Round(Options options, Losses losses, Time end);
  // Only where they are now.
  Round(Options options, std::set<std::string> runners, Time now);

  bool is_done() const { return is_done_ || failure_; }
  http::Request request() const;
  void take(const http::Result& result);

  const std::optional<fleet::Failure>& failure() const { return failure_; }
  const Losses& losses() const { return losses_; }
  const Directory& directory() const { return directory_; }
  const fleet::HostEvidences& evidence() const { return evidence_; }

 private:
  void plan_queries();

  Options options_;
  Losses losses_;
  std::set<std::string> runners_;
  Range range_;
  std::size_t longest_query_ = SIZE_MAX;
  std::vector<std::string> queries_;                                                 // What is left of this step's.
  std::map<std::map<std::string, std::string>, std::vector<Series::Point>> answer_;  // By their labels.
  bool knows_locations_ = false;
  bool is_done_ = false;
  std::optional<fleet::Failure> failure_;
  Directory directory_;
  fleet::HostEvidences evidence_;
};

// How many of the listed runners Prometheus knows.

// Of a larger fleet, an even sample.
Round round_for_coverage(const Options& options, const fleet::Fleet& fleet, Time now);

// By scope.
std::map<std::string, fleet::Prometheus::Coverage> coverage_in(const Directory& directory, const fleet::Fleet& fleet);

}  // namespace runnerwatch::machines
