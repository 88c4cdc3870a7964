#include "report/figures.h"

#include "base/json_line.h"

namespace runnerwatch::report {

void Bill::add(const Use& more, std::optional<double> price) {
  use += more;
  if (price) {
    cost = cost.value_or(0) + *price * hours_in(more.busy);
  } else {
    unpriced += more.busy;
  }
}

Bill& Bill::operator+=(const Bill& other) {
  use += other.use;
  if (other.cost) cost = cost.value_or(0) + *other.cost;
  unpriced += other.unpriced;
  return *this;
}

boost::json::object Bill::figures() const {
  boost::json::object row{{"jobs", use.jobs},
                          {"runner_hours", hours_in(use.busy)},
                          {"cost", known_or_null(cost)},
                          {"unpriced_hours", hours_in(unpriced)}};
  const auto started = static_cast<std::int64_t>(use.waits.size());
  row["mean_run_seconds"] = started > 0 ? boost::json::value(use.busy / started / 1s) : boost::json::value();
  row["failed_jobs"] = use.failed;
  row["failure_rate"] = use.jobs > 0
                            ? boost::json::value(static_cast<double>(use.failed) / static_cast<double>(use.jobs))
                            : boost::json::value();
  put_waits(row, use.waits);
  return row;
}

void put_waits(boost::json::object& row, const Waits& waits) {
  for (const auto& [key, percent] :
       {std::pair{"median_wait_seconds", 50}, {"p95_wait_seconds", 95}, {"longest_wait_seconds", 100}}) {
    const auto wait = waits.percentile(percent);
    row[key] = wait ? boost::json::value(*wait / 1s) : boost::json::value();
  }
}

}  // namespace runnerwatch::report
