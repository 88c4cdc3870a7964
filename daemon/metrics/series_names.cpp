#include "metrics/series_names.h"

namespace runnerwatch::metrics {
namespace {

const std::string overflow = "other";
// Longer than between two evaluations, at each of which a name in use is used again.
constexpr Duration idle_after = 15s;

}  // namespace

void SeriesNames::use(const fleet::ScopedName& name, Time now) {
  if (name.name.size() <= longest_name && (last_used_.size() < limit_ || has(name))) last_used_[name] = now;
}

void SeriesNames::insist_on(const fleet::ScopedName& name, Time now) {
  if (!has(name) && last_used_.size() >= limit_ && name.name.size() <= longest_name) {
    const auto idlest = std::ranges::min_element(last_used_, {}, [](const auto& entry) { return entry.second; });
    if (idlest->second < now - idle_after) last_used_.erase(idlest);
  }
  use(name, now);
}

void SeriesNames::expire(Time idle_since) {
  std::erase_if(last_used_, [&](const auto& entry) { return entry.second < idle_since; });
}

const std::string& SeriesNames::label(const fleet::ScopedName& name) const { return has(name) ? name.name : overflow; }

bool SeriesNames::keeps(const fleet::ScopedName& labelled) const { return labelled.name == overflow || has(labelled); }

}  // namespace runnerwatch::metrics
