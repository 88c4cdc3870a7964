#pragma once

#include <map>

#include "github/watch.h"

namespace runnerwatch::github {

// The latest runner version, and GitHub's cut-off for each version in use.
class VersionWatch final : public Watch {
 public:
  explicit VersionWatch(fleet::Fleet& fleet) : fleet_(fleet) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  // These routes need the permission that a runner list needs, so they are asked of an owner whose list was read.
  const fleet::RunnerList* readable_list() const;

  fleet::Fleet& fleet_;
  fleet::Health downloads_;
  std::map<fleet::Version, std::optional<Time>> cutoffs_read_at_;
};

}  // namespace runnerwatch::github
