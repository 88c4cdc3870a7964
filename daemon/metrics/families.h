#pragma once

#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <prometheus/metric_family.h>

namespace runnerwatch::metrics {

using LabelValues = std::initializer_list<std::pair<const char*, std::string_view>>;

struct Histogram {
  std::vector<std::uint64_t> counts;  // Per bucket, with the one for +Inf last.
  double sum = 0;

  void observe(std::span<const double> bounds, double value);
};

class Family {
 public:
  Family(std::string name, std::string help, prometheus::MetricType type);

  void add(LabelValues labels, double value);
  void add(LabelValues labels, std::span<const double> bounds, const Histogram& histogram);

  prometheus::MetricFamily release() { return std::move(family_); }

 private:
  prometheus::ClientMetric& add_series(LabelValues labels);

  prometheus::MetricFamily family_;
};

// The metric families of one scrape, in the order in which they were named.
class Families {
 public:
  explicit Families(std::string prefix) : prefix_(std::move(prefix)) {}

  Family& gauge(const std::string& name, std::string help);
  Family& counter(const std::string& name, std::string help);
  Family& histogram(const std::string& name, std::string help);

  // Leaves out those with no series.
  std::vector<prometheus::MetricFamily> release();

 private:
  std::string prefix_;
  std::deque<Family> families_;
};

}  // namespace runnerwatch::metrics
