#include "report/report.h"

#include <cmath>
#include <map>

#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "fleet/policy.h"
#include "report/sizing.h"

namespace runnerwatch::report {
namespace {

namespace json = boost::json;

struct Pool {
  Load load;
  std::size_t jobs = 0;
  std::size_t lost_jobs = 0;
  std::size_t external_failures = 0;
  Duration lost_time{};
  Duration idle{};
  Duration busy{};
  std::size_t incidents = 0;
};

std::string text_in(const json::value& row, std::string_view key) {
  return row.at(key).is_null() ? "" : std::string(row.at(key).as_string());
}

Duration span_in(const json::value& row, std::string_view key) {
  return Duration(row.at(key).to_number<std::int64_t>());
}

json::object pool_json(const fleet::ScopedName& name, Pool pool) {
  Load& load = pool.load;
  std::vector<Duration> waits;
  std::ranges::transform(load.jobs, std::back_inserter(waits), &Work::wait);
  const auto wait_at = [&](int percent) {
    return waits.empty() ? json::value() : json::value(percentile(waits, percent) / 1s);
  };
  const double online = to_seconds(pool.idle + pool.busy);
  if (load.observed > 0s) load.runners = std::llround(online / to_seconds(load.observed));
  json::object made{{"scope", name.scope},
                    {"name", name.name},
                    {"runners", load.runners},
                    {"jobs", pool.jobs},
                    {"median_wait_seconds", wait_at(50)},
                    {"p95_wait_seconds", wait_at(95)},
                    {"longest_wait_seconds", wait_at(100)},
                    {"utilisation", online > 0 ? json::value(to_seconds(pool.busy) / online) : json::value()},
                    {"lost_jobs", pool.lost_jobs},
                    {"lost_hours", to_seconds(pool.lost_time) / 3600},
                    {"external_failures", pool.external_failures},
                    {"incidents", pool.incidents}};
  const Sizing sizing = advise(std::move(load));
  made["sizing"] =
      json::object{{"advice", sizing.advice},
                   {"runners", sizing.runners ? json::value(*sizing.runners) : json::value()},
                   {"p95_wait_seconds", sizing.runners ? json::value(sizing.p95_wait / 1s) : json::value()}};
  return made;
}

class Sums {
 public:
  void add_job(const json::value& row) {
    Pool& pool = pool_of(row);
    const Time queued(span_in(row, "queued_ms"));
    const Time ended(span_in(row, "ended_ms"));
    ++pool.jobs;
    if (!row.at("started_ms").is_null()) {
      const Time started = std::max(Time(span_in(row, "started_ms")), queued);
      pool.load.jobs.push_back({queued, started - queued, std::max(ended - started, Duration{})});
    }
    const std::string cause = text_in(row, "cause");
    // An older daemon sends no blame, and has only causes that are built in.
    const std::string blame = row.as_object().contains("blame")
                                  ? text_in(row, "blame")
                                  : std::string(name_of(judge::cause_named(cause, {}).blame));
    if (blame == "external") ++pool.external_failures;
    const bool gave_up_waiting =
        cause == "superseded" && row.at("started_ms").is_null() && ended - queued > pool.load.queue_wait;
    if (blame != "infrastructure" && !gave_up_waiting) return;
    ++pool.lost_jobs;
    pool.lost_time += std::max(ended - queued, Duration{});
  }

  void add_usage(const json::value& row) {
    Pool& pool = pool_of(row);
    pool.load.observed += span_in(row, "observed_ms");
    pool.idle += span_in(row, "idle_ms");
    pool.busy += span_in(row, "busy_ms");
  }

  void add_past_incident(const json::value& row) {
    add_incident(row, Time(span_in(row, "since_ms")), Time(span_in(row, "ended_ms")));
  }

  void add_present(const json::object& status) {
    const Time now = parse_iso_time(text_in(status, "now")).value();
    for (const json::value& open : status.at("incidents").as_array())
      add_incident(open, parse_iso_time(text_in(open, "since")).value(), now);
    for (const json::value& pool : status.at("pools").as_array()) {
      Load& load = pools_[{text_in(pool, "scope"), text_in(pool, "name")}].load;
      const json::value* inferred = pool.as_object().if_contains("inferred");
      load.ephemeral = pool.at("ephemeral").as_bool() || (inferred && *inferred == true);
      load.min_online = pool.at("min_online").to_number<std::int64_t>();
      load.queue_wait = pool.at("queue_wait_seconds").to_number<std::int64_t>() * 1s;
    }
  }

  json::object finish() {
    json::array pools;
    json::array incidents;
    Duration observed{};
    for (auto& [name, pool] : pools_) {
      observed = std::max(observed, pool.load.observed);
      pools.push_back(pool_json(name, std::move(pool)));
    }
    for (auto& [_, incident] : incidents_) incidents.push_back(std::move(incident));
    return {{"observed_seconds", observed / 1s}, {"pools", std::move(pools)}, {"incidents", std::move(incidents)}};
  }

 private:
  Pool& pool_of(const json::value& row) { return pools_[{text_in(row, "scope"), text_in(row, "pool")}]; }

  void add_incident(const json::value& row, Time since, Time until) {
    json::object incident{{"since", iso_time(since)}, {"seconds", std::max(until - since, Duration{}) / 1s}};
    for (const char* key : {"id", "kind", "severity", "scope", "pool", "cause", "summary", "resolution"})
      incident[key] = text_in(row, key).empty() ? json::value() : row.at(key);
    if (!text_in(row, "pool").empty()) ++pool_of(row).incidents;
    incidents_.emplace(std::pair(row.at("resolution").is_null(), since), std::move(incident));
  }

  std::map<fleet::ScopedName, Pool> pools_;
  std::multimap<std::pair<bool, Time>, json::object, std::greater<>> incidents_;  // The open first, then the newest.
};

}  // namespace

json::object compile(Duration span, const Ask& ask) {
  Sums sums;
  sums.add_present(ask("/api/v1/status"));
  const auto read = [&](std::string_view table, void (Sums::*add)(const json::value&)) {
    std::string after;
    do {
      const json::value page = ask(fmt::format("/api/v1/history/{}?since={}s&after={}", table, span / 1s, after));
      for (const json::value& row : page.at("rows").as_array()) (sums.*add)(row);
      after = text_in(page, "next");
    } while (!after.empty());
  };
  read("jobs", &Sums::add_job);
  read("usage", &Sums::add_usage);
  read("incidents", &Sums::add_past_incident);

  return sums.finish();
}

}  // namespace runnerwatch::report
