#include "report/report.h"

#include <cmath>

#include "base/json_line.h"
#include "fleet/blame/verdict.h"
#include "report/figures.h"

namespace runnerwatch::report {
namespace {

namespace json = boost::json;

constexpr std::size_t most_failing_runners = 10;

void sort_by(json::array& rows, const char* key) {
  std::ranges::stable_sort(rows, std::greater{},
                           [&](const json::value& row) { return row.at(key).to_number<double>(); });
}

struct PoolTotals {
  Bill bill;
  RunnerTime time;
  Failures lost;
  std::int64_t external_failures = 0;
  std::int64_t unjudged_jobs = 0;
  std::int64_t incidents = 0;
};

// One period, summed in each way that the report shows.
class Totals {
 public:
  Totals(const Period& period, const CurrentFleet& current) : period_(period), current_(current) {
    add_use();
    for (const auto& [key, failures] : period.sums.failures) add_failures(key, failures);
    for (const auto& [name, time] : period.runner_time) pools_[pool_of(name)].time += time;
    for (const auto& [name, _] : current.pools) pools_[pool_of(name)];
    for (const IncidentLine& incident : period.incidents) {
      if (!incident.pool.name.empty() && !incident.is_usual_congestion()) ++pools_[pool_of(incident.pool)].incidents;
    }
  }

  json::object totals() const {
    json::object made = whole_.figures();
    Failures lost;
    double in_time = 0;
    for (const auto& [name, pool] : pools_) {
      lost += pool.lost;
      in_time += share_in_time(name).value_or(0) * static_cast<double>(pool.bill.use.waits.size());
    }
    const auto started = static_cast<double>(whole_.use.waits.size());
    made["started_in_time"] = started > 0 ? json::value(in_time / started) : json::value();
    made["lost_jobs"] = lost.jobs;
    made["unjudged_jobs"] = sum_of(pools_, [](const auto& entry) { return entry.second.unjudged_jobs; });
    made["lost_runner_hours"] = hours_in(lost.busy);
    return made;
  }

  json::array pools(const Totals& before) const {
    json::array rows;
    auto sizings = sizing();
    for (const auto& [name, pool] : pools_) {
      json::object row = pool_json(name, pool);
      row["sizing"] = std::move(sizings.at(name));
      row["before"] = before.service_of(name);
      rows.push_back(std::move(row));
    }
    return rows;
  }

  json::array workflows() const {
    json::array rows;
    for (const auto& [key, bill] : workflows_) {
      json::object row = bill.figures();
      row["name"] = std::string(key.first).append(": ").append(key.second.empty() ? "(unknown)" : key.second);
      row["repo"] = key.first;
      row["workflow"] = text_or_null(std::string(key.second));
      rows.push_back(std::move(row));
    }
    sort_by(rows, "runner_hours");
    return rows;
  }

  json::array repos() const {
    std::map<std::string_view, Bill> repos;
    for (const auto& [key, bill] : workflows_) repos[key.first] += bill;
    json::array rows;
    for (const auto& [name, bill] : repos) rows.emplace_back(bill.figures()).as_object()["name"] = name;
    sort_by(rows, "runner_hours");
    return rows;
  }

  json::array days() const {
    json::array rows;
    for (Time day = day_of(std::max(period_.from, current_.kept_since)); day <= current_.now; day += one_day) {
      json::object row = days_.contains(day) ? days_.at(day).figures() : Bill().figures();
      row["day"] = iso_time(day).substr(0, 10);
      row["lost_runner_hours"] = hours_in(lost_by_day_.contains(day) ? lost_by_day_.at(day) : Duration{});
      rows.push_back(std::move(row));
    }
    return rows;
  }

  json::array losses() const {
    json::array rows;
    for (const auto& [cause, lost] : lost_by_cause_)
      rows.push_back(json::object{{"cause", cause}, {"jobs", lost.jobs}, {"runner_hours", hours_in(lost.busy)}});
    Duration offline{};
    for (const auto& [name, time] : period_.runner_time)
      offline += current_.is_always_on(name) ? time.offline : Duration{};
    if (offline > 0s)
      rows.push_back(json::object{{"cause", "offline"}, {"jobs", nullptr}, {"runner_hours", hours_in(offline)}});
    sort_by(rows, "runner_hours");
    return rows;
  }

 private:
  // The history files some things under a set of labels: queues, their incidents, and jobs from before their pool was
  // known. This gives each such name the pool that it counts in.
  const fleet::ScopedName& pool_of(const fleet::ScopedName& name) {
    const auto [entry, is_new] = homes_.try_emplace(name, name);
    const fleet::Fleet& fleet = current_.fleet;
    if (!is_new || fleet.pools.contains(name)) return entry->second;
    for (const auto& [present, pool] : fleet.pools) {
      if (present.scope == name.scope && holds(pool.former_names, name.name)) return entry->second = present;
    }
    fleet::Labels labels = fleet::Labels::parse(name.name);
    const RunnerTime* time = find_in(period_.runner_time, name);
    if (fleet::names_a_one_off_label(fleet, name)) {
      labels = fleet.orgs.at(fleet::owner_of(name.scope)).one_off_labels.starred(labels);
    } else if (time && time->observed > 0s) {
      return entry->second;  // It was a pool, and has gone since.
    }
    return entry->second = fleet::pool_that_could_run(fleet, name.scope, labels);
  }

  // One pool's rows of one day lie together.
  void add_use() {
    const auto& all = period_.sums.use;
    for (auto row = all.begin(); row != all.end();) {
      const Use::Key& first = row->first;
      const fleet::ScopedName& pool = pool_of(first.pool);
      const auto price = current_.price_of(pool);
      Use sum;
      for (; row != all.end() && row->first.day == first.day && row->first.pool == first.pool; ++row) {
        sum += row->second;
        workflows_[{row->first.repo, row->first.workflow}].add(row->second, price);
      }
      for (Bill* bill : {&whole_, &pools_[pool].bill, &days_[first.day]}) bill->add(sum, price);
    }
  }

  void add_failures(const Failures::Key& key, const Failures& failures) {
    if (failures.jobs <= 0) return;
    const fleet::ScopedName& name = pool_of(key.pool);
    PoolTotals& pool = pools_[name];
    const fleet::FailedJob job{key.cause, name, key.minutes_unserved * 1min};
    if (fleet::blame_for(current_.fleet, job) == judge::Blame::external) pool.external_failures += failures.jobs;
    if (key.cause.empty() || key.cause == "unknown") pool.unjudged_jobs += failures.jobs;
    if (!fleet::is_lost(current_.fleet, job)) return;
    pool.lost += failures;
    lost_by_cause_[key.cause] += failures;
    lost_by_day_[key.day] += failures.busy;
  }

  std::optional<double> share_in_time(const fleet::ScopedName& name) const {
    const PoolTotals* pool = find_in(pools_, name);
    return pool ? pool->bill.use.waits.share_within(current_.fleet.policy.thresholds(name).queue_wait) : std::nullopt;
  }

  // What is set beside the period before.
  json::object service_of(const fleet::ScopedName& name) const {
    Bill bill = pools_.contains(name) ? pools_.at(name).bill : Bill();
    bill.add({}, current_.price_of(name));
    json::object made = bill.figures();
    made["availability"] = known_or_null(availability_of(name, period_, current_));
    made["started_in_time"] = known_or_null(share_in_time(name));
    return made;
  }

  json::object pool_json(const fleet::ScopedName& name, const PoolTotals& pool) const {
    const RunnerTime& time = pool.time;
    const double online = to_seconds(time.idle + time.busy);
    const fleet::PoolRule* rule = current_.fleet.policy.rule_of(name);
    json::object made = service_of(name);
    made.insert({{"scope", name.scope},
                 {"name", name.name},
                 {"title", fleet::title_of(current_.fleet, name)},
                 {"runners", time.observed > 0s ? std::llround(online / to_seconds(time.observed)) : 0},
                 {"ephemeral", current_.pools.contains(name) && current_.pools.at(name).is_autoscaled},
                 {"min_online", rule ? rule->min_online : 0},
                 {"queue_wait_seconds", current_.fleet.policy.thresholds(name).queue_wait / 1s},
                 {"observed_seconds", time.observed / 1s},
                 {"utilisation", online > 0 ? json::value(to_seconds(time.busy) / online) : json::value()},
                 {"lost_jobs", pool.lost.jobs},
                 {"lost_hours", hours_in(pool.lost.lasted)},
                 {"unjudged_jobs", pool.unjudged_jobs},
                 {"external_failures", pool.external_failures},
                 {"incidents", pool.incidents}});
    return made;
  }

  std::map<fleet::ScopedName, json::object> sizing() const {
    std::vector<fleet::SizedPool> sizes = current_.sizes;
    for (const auto& [name, _] : pools_) {
      if (!current_.pools.contains(name)) sizes.push_back({{.title = name.name}, name});
    }
    fleet::PastWork work;
    for (const auto& [key, jobs] : period_.sums.work)
      std::ranges::copy(jobs, std::back_inserter(work[{homes_.at(key.first), key.second}]));
    if (period_.sums.keeps_each_job) return sizing_of(sizes, work);

    std::map<fleet::ScopedName, json::array> filed_under;
    for (const auto& [name, home] : homes_)
      filed_under[home].push_back(json::object{{"scope", name.scope}, {"name", name.name}});
    std::map<fleet::ScopedName, json::object> rows;
    std::map<fleet::ScopedName, json::array> parts;
    for (const fleet::SizedPool& size : sizes) parts[size.name].push_back(to_json(size));
    for (const auto& [name, _] : pools_) {
      json::object basis{{"parts", std::move(parts[name])}, {"filed_under", std::move(filed_under[name])}};
      rows[name] = {{"advice", "with so many jobs, only runnerwatch report gives advice"},
                    {"runners", nullptr},
                    {"to_add", nullptr},
                    {"p95_wait_seconds", nullptr},
                    {"details", json::array()},
                    {"pools", json::array{json::string(name.name)}},
                    {"basis", std::move(basis)}};
    }
    return rows;
  }

  const Period& period_;
  const CurrentFleet& current_;
  std::map<fleet::ScopedName, fleet::ScopedName> homes_;  // See `pool_of`.
  Bill whole_;
  std::map<fleet::ScopedName, PoolTotals> pools_;
  std::map<std::pair<std::string_view, std::string_view>, Bill> workflows_;
  std::map<Time, Bill> days_;
  std::map<Time, Duration> lost_by_day_;
  std::map<std::string, Failures> lost_by_cause_;
};

json::array failing_runners(const DailySums& sums, const CurrentFleet& current) {
  std::map<fleet::ScopedName, Results> pools;
  for (const auto& [key, results] : sums.results) {
    pools[key.pool].jobs += results.jobs;
    pools[key.pool].failed += results.failed;
  }
  const auto share = [](const Results& results) {
    return static_cast<double>(results.failed) / static_cast<double>(results.jobs);
  };
  json::array rows;
  for (const auto& [key, results] : sums.results) {
    if (results.failed < 2) continue;
    rows.push_back(json::object{{"name", key.runner},
                                {"scope", key.pool.scope},
                                {"pool", key.pool.name},
                                {"pool_title", fleet::title_of(current.fleet, key.pool)},
                                {"jobs", results.jobs},
                                {"failed", results.failed},
                                {"share", share(results)},
                                {"share_in_pool", share(pools.at(key.pool))}});
  }
  sort_by(rows, "share");
  sort_by(rows, "failed");
  rows.resize(std::min(rows.size(), most_failing_runners));
  return rows;
}

json::object line_json(const IncidentLine& incident) {
  return {{"since", iso_time(incident.since)},
          {"seconds", std::max(incident.until - incident.since, Duration{}) / 1s},
          {"id", incident.id},
          {"kind", incident.kind},
          {"severity", incident.severity},
          {"scope", incident.pool.scope},
          {"pool", text_or_null(incident.pool.name)},
          {"cause", text_or_null(incident.cause)},
          {"summary", incident.summary},
          {"resolution", text_or_null(incident.resolution)},
          {"ended_unseen", incident.ended_unseen}};
}

}  // namespace

json::array incident_rows(std::vector<IncidentLine> incidents) {
  std::ranges::stable_sort(incidents, std::greater{}, [](const IncidentLine& each) {
    return std::tuple(!each.is_usual_congestion(), each.resolution.empty(), each.since);
  });
  json::array rows;
  for (const IncidentLine& incident : incidents) rows.push_back(line_json(incident));
  return rows;
}

json::object compile(const Period& period, const Period& before, const CurrentFleet& current) {
  const Totals latest(period, current);
  const Totals earlier(before, current);
  Duration observed{};
  for (const auto& [_, time] : period.runner_time) observed = std::max(observed, time.observed);
  json::object made{{"from", iso_time(period.from)},
                    {"to", iso_time(current.now)},
                    {"observed_seconds", observed / 1s},
                    {"waits_are_estimated", !period.sums.keeps_each_job}};
  made["gaps"] = gaps_in(period, current);
  made["totals"] = latest.totals();
  made["before"] = earlier.totals();
  made["before"].as_object()["gaps"] = gaps_in(before, current);
  made["before"].as_object()["is_comparable"] = has_its_jobs(period, current) && has_its_jobs(before, current);
  made["pools"] = latest.pools(earlier);
  made["repos"] = latest.repos();
  made["workflows"] = latest.workflows();
  made["days"] = latest.days();
  made["losses"] = latest.losses();
  made["failing_runners"] = failing_runners(period.sums, current);
  made["dead_runners"] = current.dead_runners;
  return made;
}

}  // namespace runnerwatch::report
