#include "metrics/families.h"

#include <algorithm>
#include <limits>

namespace runnerwatch::metrics {

using prometheus::MetricType;

void Histogram::observe(std::span<const double> bounds, double value) {
  counts.resize(bounds.size() + 1);
  ++counts[std::ranges::lower_bound(bounds, value) - bounds.begin()];
  sum += value;
}

Family::Family(std::string name, std::string help, MetricType type) : family_{std::move(name), std::move(help), type} {}

prometheus::ClientMetric& Family::add_series(LabelValues labels) {
  prometheus::ClientMetric& series = family_.metric.emplace_back();
  for (const auto& [name, value] : labels) series.label.push_back({name, std::string(value)});
  return series;
}

void Family::add(LabelValues labels, double value) {
  prometheus::ClientMetric& series = add_series(labels);
  (family_.type == MetricType::Counter ? series.counter.value : series.gauge.value) = value;
}

void Family::add(LabelValues labels, std::span<const double> bounds, const Histogram& histogram) {
  auto& written = add_series(labels).histogram;
  written.sample_sum = histogram.sum;
  for (std::size_t i = 0; i <= bounds.size(); ++i) {
    written.sample_count += i < histogram.counts.size() ? histogram.counts[i] : 0;
    written.bucket.push_back(
        {written.sample_count, i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity()});
  }
}

Family& Families::gauge(const std::string& name, std::string help) {
  return families_.emplace_back(prefix_ + name, std::move(help), MetricType::Gauge);
}

Family& Families::counter(const std::string& name, std::string help) {
  return families_.emplace_back(prefix_ + name, std::move(help), MetricType::Counter);
}

Family& Families::histogram(const std::string& name, std::string help) {
  return families_.emplace_back(prefix_ + name, std::move(help), MetricType::Histogram);
}

std::vector<prometheus::MetricFamily> Families::release() {
  std::vector<prometheus::MetricFamily> released;
  for (Family& family : families_) {
    if (auto done = family.release(); !done.metric.empty()) released.push_back(std::move(done));
  }
  return released;
}

}  // namespace runnerwatch::metrics
