#include "report/sizing.h"

#include <boost/json/value_from.hpp>

#include "base/collections.h"
#include "base/json_fields.h"
#include "sizing/advice.h"
#include "text/sizing.h"

namespace runnerwatch::report {

namespace json = boost::json;

sizing::Job to_size(Time queued, std::optional<Time> started, Time ended) {
  const Time left_the_queue = std::max(started.value_or(ended), queued);
  return {queued, left_the_queue - queued, started ? std::max<Duration>(ended - left_the_queue, 1ms) : Duration{}};
}

std::map<fleet::ScopedName, json::object> sizing_of(const std::vector<fleet::SizedPool>& pools,
                                                    const fleet::PastWork& work) {
  constexpr std::size_t most_named = 20;
  std::vector<sizing::Advice> all = sizing::advise(fleet::load_of(pools, work));
  // A pool's runners can be in several sets, and the one with advice speaks for it.
  std::ranges::stable_partition(all, [](const sizing::Advice& advice) { return advice.runners.empty(); });
  std::map<fleet::ScopedName, std::int64_t> runners;
  for (const fleet::SizedPool& pool : pools) runners[pool.name] += pool.runners;
  std::map<fleet::ScopedName, json::object> rows;
  for (const sizing::Advice& advice : all) {
    const bool is_given = !advice.runners.empty();
    std::vector<std::string> together;
    std::int64_t added = 0;
    for (std::size_t n = 0; n < advice.places.size(); ++n) {
      const fleet::SizedPool& pool = pools[advice.places[n]];
      together.push_back(pool.name.name);
      if (!is_given) continue;
      runners[pool.name] += advice.runners[n] - pool.runners;
      added += advice.runners[n] - pool.runners;
    }
    sort_unique(together);
    together.resize(std::min(together.size(), most_named));
    for (const std::uint32_t place : advice.places) {
      const fleet::ScopedName& name = pools[place].name;
      rows[name] = {{"advice", text::in_words(advice)},
                    {"to_add", is_given ? json::value(added) : json::value()},
                    {"runners", is_given ? json::value(runners[name]) : json::value()},
                    {"p95_wait_seconds", is_given ? json::value(advice.p95_wait / 1s) : json::value()},
                    {"details", json::value_from(text::details_of(advice))},
                    {"pools", json::array(together.begin(), together.end())}};
    }
  }
  return rows;
}

json::object to_json(const fleet::SizedPool& pool) {
  json::array offers;
  for (const fleet::Labels& offer : pool.offers) offers.emplace_back(offer.joined());
  json::array off_hours;
  for (const auto& [from, to] : pool.off_hours) off_hours.push_back(json::array{iso_time(from), iso_time(to)});
  return {{"title", pool.title},
          {"labels", pool.labels},
          {"runners", pool.runners},
          {"min_online", pool.min_online},
          {"autoscaled", pool.is_autoscaled},
          {"queue_wait_ms", pool.queue_wait.count()},
          {"off_hours", std::move(off_hours)},
          {"offers", std::move(offers)}};
}

fleet::SizedPool sized_pool_in(const json::value& part, const fleet::ScopedName& name) {
  fleet::SizedPool pool{
      {text_at(part, "title"), text_at(part, "labels"), number_at(part, "runners"), number_at(part, "min_online"),
       part.at("autoscaled").as_bool(), Duration(number_at(part, "queue_wait_ms"))},
      name};
  const auto time_of = [](const json::value& text) { return parse_iso_time(text.as_string().c_str()).value(); };
  for (const json::value& off : part.at("off_hours").as_array())
    pool.off_hours.emplace_back(time_of(off.at(0)), time_of(off.at(1)));
  for (const std::string& offer : texts_at(part, "offers")) pool.offers.push_back(fleet::Labels::parse(offer));
  return pool;
}

}  // namespace runnerwatch::report
