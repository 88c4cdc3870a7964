#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/json_line.h"
#include "report/figures.h"
#include "report/report.h"

namespace runnerwatch::report {
namespace {

fleet::ScopedName pool_in(const boost::json::value& row, std::string_view key) {
  return {text_at(row, "scope"), text_at(row, key)};
}

// `homes` has the pool that each name in the history counts in.
fleet::PastWork read_work(Duration span, const Ask& ask, const std::map<fleet::ScopedName, fleet::ScopedName>& homes) {
  fleet::PastWork work;
  const auto take = [&](const boost::json::value& row) {
    const fleet::ScopedName* pool = find_in(homes, pool_in(row, "pool"));
    if (!pool) return;
    const auto started = row.at("started_ms").is_null() ? std::nullopt : std::optional(time_at(row, "started_ms"));
    work[{*pool, text_at(row, "runs_on")}].push_back(
        to_size(time_at(row, "queued_ms"), started, time_at(row, "ended_ms")));
  };
  each_paged_row(ask, fmt::format("/api/v1/history/jobs?since={}s", span / 1s), "rows", take);
  return work;
}

}  // namespace

void make_pools_exact(boost::json::object& report, Duration span, const Ask& ask) {
  if (report.at("waits_are_estimated") == false) return;
  std::vector<fleet::SizedPool> sizes;
  std::map<fleet::ScopedName, fleet::ScopedName> homes;
  for (const boost::json::value& pool : report.at("pools").as_array()) {
    const boost::json::value& basis = pool.at("sizing").at("basis");
    for (const boost::json::value& part : basis.at("parts").as_array())
      sizes.push_back(sized_pool_in(part, pool_in(pool, "name")));
    for (const boost::json::value& name : basis.at("filed_under").as_array())
      homes[pool_in(name, "name")] = pool_in(pool, "name");
  }
  const fleet::PastWork work = read_work(span, ask, homes);
  std::map<fleet::ScopedName, Waits> waits;
  for (const auto& [key, jobs] : work) {
    Waits& of_pool = waits[key.first];
    for (const sizing::Job& job : jobs) {
      if (job.ran()) of_pool.count(of_pool.each.emplace_back(job.wait));
    }
  }
  auto sizing = sizing_of(sizes, work);
  for (boost::json::value& pool : report.at("pools").as_array()) {
    const fleet::ScopedName name = pool_in(pool, "name");
    put_waits(pool.as_object(), waits[name]);
    pool.at("started_in_time") = known_or_null(waits[name].share_within(number_at(pool, "queue_wait_seconds") * 1s));
    pool.at("sizing") = std::move(sizing.at(name));
  }
}

}  // namespace runnerwatch::report
