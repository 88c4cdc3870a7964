#pragma once

#include <set>

#include "github/watch.h"

namespace runnerwatch::github {

// Runner lists, and single runners that a list has missed.
class RunnerWatch final : public Watch {
 public:
  explicit RunnerWatch(fleet::Fleet& fleet) : fleet_(fleet) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  // The repositories whose jobs suggest that they have runners of their own.
  std::set<std::string> hints_of_own_runners(Time now);

  fleet::Fleet& fleet_;
};

}  // namespace runnerwatch::github
