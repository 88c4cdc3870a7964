#pragma once

#include <vector>

#include <prometheus/metric_family.h>

#include "base/time.h"

namespace runnerwatch::app {

// The usual process_ metrics, which prometheus-cpp doesn't provide.
std::vector<prometheus::MetricFamily> process_metrics(Time started);

}  // namespace runnerwatch::app
