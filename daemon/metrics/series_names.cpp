#include "metrics/series_names.h"

namespace runnerwatch::metrics {
namespace {

const std::string overflow = "other";

}  // namespace

void SeriesNames::use(const fleet::ScopedName& name, Time now) {
  if (name.name.size() <= longest_name && (last_used_.size() < limit_ || has(name))) last_used_[name] = now;
}

void SeriesNames::expire(Time idle_since) {
  std::erase_if(last_used_, [&](const auto& entry) { return entry.second < idle_since; });
}

const std::string& SeriesNames::label(const fleet::ScopedName& name) const { return has(name) ? name.name : overflow; }

bool SeriesNames::keeps(const fleet::ScopedName& labelled) const { return labelled.name == overflow || has(labelled); }

}  // namespace runnerwatch::metrics
