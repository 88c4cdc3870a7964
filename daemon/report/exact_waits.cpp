#include "report/exact_waits.h"

#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "report/figures.h"

namespace runnerwatch::report {
namespace {

std::int64_t whole_in(const boost::json::value& row, std::string_view key) {
  return row.at(key).to_number<std::int64_t>();
}

fleet::ScopedName pool_in(const boost::json::value& row, std::string_view key) {
  return {std::string(row.at("scope").as_string()), std::string(row.at(key).as_string())};
}

std::map<fleet::ScopedName, std::vector<Work>> read_work(Duration span, const Ask& ask) {
  std::map<fleet::ScopedName, std::vector<Work>> work;
  boost::json::value next = "";
  while (!next.is_null()) {
    boost::json::object page =
        ask(fmt::format("/api/v1/history/jobs?since={}s&after={}", span / 1s, next.as_string().c_str()));
    for (const boost::json::value& row : page.at("rows").as_array()) {
      if (row.at("started_ms").is_null()) continue;
      const Time queued{Duration(whole_in(row, "queued_ms"))};
      const Time started = std::max(Time(Duration(whole_in(row, "started_ms"))), queued);
      work[pool_in(row, "pool")].push_back(
          {queued, started - queued, std::max(Time(Duration(whole_in(row, "ended_ms"))) - started, Duration{})});
    }
    next = page.at("next");
  }
  return work;
}

}  // namespace

void make_pools_exact(boost::json::object& report, Duration span, const Ask& ask) {
  if (report.at("waits_are_estimated") == false) return;
  auto work = read_work(span, ask);
  for (boost::json::value& pool : report.at("pools").as_array()) {
    Load load{std::move(work[pool_in(pool, "name")]),
              whole_in(pool, "runners"),
              whole_in(pool, "observed_seconds") * 1s,
              pool.at("ephemeral").as_bool(),
              whole_in(pool, "min_online"),
              whole_in(pool, "queue_wait_seconds") * 1s};
    Waits waits;
    for (const Work& job : load.jobs) {
      waits.count(job.wait);
      waits.each.push_back(job.wait);
    }
    put_waits(pool.as_object(), waits);
    pool.at("started_in_time") = known_or_null(waits.share_within(load.queue_wait));
    pool.at("sizing") = sizing_json(advise(std::move(load)));
  }
}

}  // namespace runnerwatch::report
