#pragma once

#include <map>

#include "fleet/fleet.h"

namespace runnerwatch::metrics {

// The pools, or label sets, that have series of their own. The rest share "other", so that churn can't flood
// Prometheus.
class SeriesNames {
 public:
  static constexpr std::size_t limit = 200;
  // Anyone with a pull request can choose a label set, and each series repeats it.
  static constexpr std::size_t longest_name = 1000;

  // Gives the name series of its own if there is room, and keeps them from expiring.
  void use(const fleet::ScopedName& name, Time now);
  void expire(Time idle_since);

  bool has(const fleet::ScopedName& name) const { return last_used_.contains(name); }
  // The name itself, or "other".
  const std::string& label(const fleet::ScopedName& name) const;
  // Whether a series with this label may stay.
  bool keeps(const fleet::ScopedName& labelled) const;

 private:
  std::map<fleet::ScopedName, Time> last_used_;
};

}  // namespace runnerwatch::metrics
