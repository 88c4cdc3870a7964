#pragma once

#include "fleet/facts/fleet.h"

namespace runnerwatch::metrics {

// The pools, label sets or runners that have series of their own, so that churn can't flood Prometheus. Other pools and
// label sets share "other".
class SeriesNames {
 public:
  static constexpr std::size_t usual_limit = 200;
  // Anyone with a pull request can choose a label set, and each series repeats it.
  static constexpr std::size_t longest_name = 1000;

  explicit SeriesNames(std::size_t limit = usual_limit) : limit_(limit) {}

  // Gives the name series of its own if there is room, and keeps them from expiring.
  void use(const fleet::ScopedName& name, Time now);
  // As `use`, but if need be at the cost of the name that has been idle longest.
  void insist_on(const fleet::ScopedName& name, Time now);
  void expire(Time idle_since);
  // Makes room at once.
  template <typename Test>
  void release_if(Test is_unused) {
    std::erase_if(last_used_, [&](const auto& entry) { return is_unused(entry.first); });
  }

  bool has(const fleet::ScopedName& name) const { return last_used_.contains(name); }
  // The name itself, or "other".
  const std::string& label(const fleet::ScopedName& name) const;
  // Whether a series with this label may stay.
  bool keeps(const fleet::ScopedName& labelled) const;

 private:
  std::size_t limit_;
  std::map<fleet::ScopedName, Time> last_used_;
};

}  // namespace runnerwatch::metrics
