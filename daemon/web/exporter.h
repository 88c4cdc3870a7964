#pragma once

#include <prometheus/collectable.h>

#include "core/monitor.h"

namespace runnerwatch::web {

// Every runnerwatch_ metric, built from the model as it is at `now`.
class Exporter final : public prometheus::Collectable {
 public:
  Exporter(const core::Monitor& monitor, Time now) : monitor_(monitor), now_(now) {}

  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  const core::Monitor& monitor_;
  Time now_;
};

}  // namespace runnerwatch::web
