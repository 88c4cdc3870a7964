#pragma once

#include "report/present.h"

namespace runnerwatch::report {

// The history files some things under a set of labels: queues, their incidents, and jobs from before their pool was
// known. This gives each such name the pool that it counts in.
class Regrouping {
 public:
  Regrouping(const Ledger& ledger, const Present& present) : ledger_(ledger), present_(present) {}

  const fleet::ScopedName& pool_of(const fleet::ScopedName& name);
  const std::map<fleet::ScopedName, fleet::ScopedName>& all() const { return pools_; }

 private:
  const Ledger& ledger_;
  const Present& present_;
  std::map<fleet::ScopedName, fleet::ScopedName> pools_;
};

}  // namespace runnerwatch::report
