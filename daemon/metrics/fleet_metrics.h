#pragma once

#include "alert/incidents/incident.h"
#include "metrics/families.h"
#include "metrics/series_names.h"

namespace runnerwatch::metrics {

// The metrics of runners, queues, jobs and incidents. Gauges come from the model at each scrape; counts are kept here.
class FleetMetrics {
 public:
  void update(const fleet::Overview& overview, const std::vector<fleet::JobEvent>& events);
  void collect(Families& families, const fleet::Overview& overview,
               const std::vector<const alert::Incident*>& incidents) const;

 private:
  struct QueueLabels {
    std::string scope;
    std::string pool;
    std::string runs_on;

    auto operator<=>(const QueueLabels&) const = default;
  };

  struct PoolCounts {
    Histogram durations;
    std::map<std::string, std::uint64_t> by_conclusion;
    std::map<std::string, std::uint64_t> by_cause;
  };

  void use_causes(const judge::OperatorRules& own_rules);
  void add_zero_causes(PoolCounts& counts) const;
  void use_pools(const fleet::Overview& overview);
  void use_unproven_runners(const fleet::Overview& overview);
  PoolCounts& use_pool(const fleet::ScopedName& pool, Time now);
  QueueLabels use_queue(const fleet::ScopedName& queue, const std::string& pool, Time now);
  QueueLabels labels_of(const fleet::ScopedName& queue, const std::string& pool) const;
  void count(const fleet::JobEvent& event, Time now);
  bool has_own_series(const fleet::Overview& overview, const fleet::ScopedName& pool,
                      const fleet::Runner& runner) const;
  void collect_runners(Families& families, const fleet::Overview& overview) const;
  void collect_health(Families& families, const fleet::Overview& overview) const;
  void collect_queues(Families& families, const fleet::Overview& overview) const;
  void collect_jobs(Families& families) const;
  void collect_incidents(Families& families, const std::vector<const alert::Incident*>& incidents) const;

  SeriesNames pools_;
  SeriesNames label_sets_;
  // Runners that are taken for static, but may yet turn out to be an autoscaler's.
  SeriesNames unproven_runners_{500};
  std::map<QueueLabels, Histogram> waits_;  // Has every queue seen lately, so that an empty one reads 0.
  std::map<std::string, judge::Blame> causes_;
  std::map<fleet::ScopedName, PoolCounts> jobs_;
};

}  // namespace runnerwatch::metrics
