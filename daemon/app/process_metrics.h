#pragma once

#include <prometheus/collectable.h>

#include "base/time.h"

namespace runnerwatch::app {

// The usual process_ metrics, which prometheus-cpp doesn't provide.
class ProcessMetrics final : public prometheus::Collectable {
 public:
  explicit ProcessMetrics(Time started) : started_(started) {}

  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  Time started_;
};

}  // namespace runnerwatch::app
