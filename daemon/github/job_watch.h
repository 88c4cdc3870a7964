#pragma once

#include "github/watch.h"

namespace runnerwatch::github {

// Follows each known run and job to its end.
class JobWatch final : public Watch {
 public:
  explicit JobWatch(fleet::Fleet& fleet) : fleet_(fleet) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  Turn jobs_turn(const fleet::Run& run, Time now) const;
  Turn turn_for(const fleet::Run& run, const fleet::Job& job, Time now) const;
  Turn status_turn(const fleet::Run& run, Time now) const;
  Duration quiet_period(const fleet::Run& run, Time now) const;

  fleet::Fleet& fleet_;
};

}  // namespace runnerwatch::github
