#include "report/regrouping.h"

#include "base/collections.h"

namespace runnerwatch::report {

const fleet::ScopedName& Regrouping::pool_of(const fleet::ScopedName& name) {
  const auto [entry, is_new] = pools_.try_emplace(name, name);
  const fleet::Fleet& fleet = present_.fleet;
  if (!is_new || fleet.pools.contains(name)) return entry->second;
  fleet::Labels labels = fleet::Labels::parse(name.name);
  const RunnerTime* time = find_in(ledger_.runner_time, name);
  if (fleet::names_a_one_off_label(fleet, name)) {
    labels = fleet.orgs.at(fleet::owner_of(name.scope)).one_off_labels.starred(labels);
  } else if (time && time->observed > 0s) {
    return entry->second;  // It was a pool, and has gone since.
  }
  return entry->second = fleet::pool_that_could_run(fleet, name.scope, labels);
}

}  // namespace runnerwatch::report
