#pragma once

#include <map>

#include "github/watch.h"

namespace runnerwatch::github {

// Finds runs: each organisation's repositories, and each repository's run lists.
class RepoWatch final : public Watch {
 public:
  explicit RepoWatch(fleet::Fleet& fleet) : fleet_(fleet) {}

  void plan(Planner& planner, Time now) override;
  std::optional<Query> query(const Read& read) const override;
  void succeeded(const Read& read, const Listing& listing, Time at) override;
  Ending failed(const Read& read, const fleet::Failure& failure, Time at) override;

 private:
  void plan_repo(Planner& planner, const fleet::Repo& repo, Time probe_at, Time now);

  fleet::Fleet& fleet_;
  // For repositories whose newest runs may hide older, unfinished ones: when each status was last searched for.
  std::map<fleet::Id, std::map<std::string, std::optional<Time>>> searches_;
};

}  // namespace runnerwatch::github
