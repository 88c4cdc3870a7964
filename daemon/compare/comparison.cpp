#include "base/collections.h"
#include "compare/subjects.h"

namespace runnerwatch::compare {
namespace {

const Faults& or_none(const Faults* faults) {
  static const Faults none;
  return faults ? *faults : none;
}

}  // namespace

const Faults& Comparison::of_runner(const std::string& scope, const std::string& name) const {
  return or_none(runners.empty() ? nullptr : find_in(runners, key_of_runner(scope, name)));
}

const Faults& Comparison::of_pool(const ScopedName& pool) const {
  return or_none(pools.empty() ? nullptr : find_in(pools, key_of_pool(pool)));
}

Comparison compare(const Results& results, Time now, double odds) {
  Comparison comparison{now};
  Table table(results);
  time_peers(table);
  compare_runners(table, odds, comparison);
  add_health(table, comparison);
  compare_pools(table, odds, comparison);
  return comparison;
}

}  // namespace runnerwatch::compare
