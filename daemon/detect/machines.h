#pragma once

#include <set>
#include <string>

#include "fleet/facts/survey.h"

namespace runnerwatch::detect {

// What sort of machines a finding is about, so that its advice fits them.
class Machines {
 public:
  Machines() = default;
  explicit Machines(const std::vector<const fleet::RunnerView*>& runners);

  void add(const fleet::Runner& runner);
  void add(const fleet::Fleet& fleet, const fleet::Job& job);

  // Whether an autoscaler owns them all, so that there is no service of theirs to mend.
  bool autoscaled() const { return !any_static_; }
  // "its runner service (systemctl status 'actions.runner.*')"
  std::string service() const;
  // "the machine's journal"
  std::string system_log() const;

 private:
  std::set<fleet::System> systems_;
  bool any_static_ = false;
};

}  // namespace runnerwatch::detect
