#include "web/health.h"

#include "base/json_fields.h"
#include "compare/health.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

constexpr std::size_t most_kinds_shown = 20;

bool goes_on(const std::optional<compare::Fault>& fault) { return fault && fault->goes_on(); }

std::string_view state_of(const compare::Faults& faults, bool is_compared) {
  if (goes_on(faults.failing) || goes_on(faults.full_disk)) return "failing";
  if (goes_on(faults.slow)) return "slow";
  return is_compared ? "usual" : "unknown";
}

json::value seconds_or_null(Duration length) { return length > 0s ? json::value(length / 1s) : json::value(); }

json::value ratio(double part, double whole) {
  return whole > 0 ? json::value(std::round(1000 * part / whole) / 1000) : json::value();
}

void add_kinds(json::object& health, const fleet::Fleet& fleet, const std::vector<compare::KindBeside>& kinds,
               const std::string& others) {
  health["kinds_of_job"] = kinds.size();
  json::array& rows = health["by_job"].emplace_array();
  for (const auto& [kind, own, rest] : std::span(kinds).first(std::min(kinds.size(), most_kinds_shown))) {
    const fleet::Repo* repo = find_in(fleet.repos, kind->repo);
    rows.push_back(json::object{{"repo", text_or_null(repo ? repo->name : "")},
                                {"name", kind->name},
                                {"jobs", own.results.jobs},
                                {"failed", own.results.bad},
                                {"seconds", seconds_or_null(own.length)},
                                {others + "_jobs", rest.results.jobs},
                                {others + "_failed", rest.results.bad},
                                {others + "_seconds", seconds_or_null(rest.length)}});
  }
}

}  // namespace

json::value health_of(const fleet::Fleet& fleet, const fleet::RunnerView& view, bool by_job) {
  const compare::RunnerKey key = compare::key_of_runner(view.list->scope, view.runner->name);
  const compare::Health* known = find_in(fleet.comparison.health, key);
  if (!known) return nullptr;
  const bool has_peers = known->peers.jobs > 0;
  json::object health{
      {"state", state_of(fleet.comparison.of_runner(view.list->scope, view.runner->name), has_peers)},
      {"compared_at", iso_time(fleet.comparison.at)},
      {"jobs", known->own.jobs},
      {"failed", known->own.bad},
      {"failure_rate", ratio(static_cast<double>(known->own.bad), static_cast<double>(known->own.jobs))},
      {"peer_jobs", known->peers.jobs},
      {"peer_failed", known->peers.bad},
      {"peer_failure_rate", ratio(known->peers_failure_rate, has_peers ? 1 : 0)},
      {"timed_jobs", known->timed},
      {"seconds", seconds_or_null(known->length)},
      {"peer_seconds", seconds_or_null(known->peers_length)},
      {"pace", ratio(to_seconds(known->length), to_seconds(known->peers_length))}};
  if (by_job) add_kinds(health, fleet, compare::kinds_of_runner(fleet.results, key), "peer");
  return health;
}

json::object health_of(const fleet::Fleet& fleet, const fleet::ScopedName& pool, Time now) {
  const compare::Faults& faults = fleet.comparison.of_pool(pool);
  Time since = now - one_day;
  for (const auto* fault : {&faults.slow, &faults.failing}) {
    if (goes_on(*fault)) since = (*fault)->since;
  }
  const auto kinds = compare::kinds_of_pool(fleet.results, compare::key_of_pool(pool), since);
  const auto has_a_past = [](const compare::KindBeside& kind) { return kind.others.results.jobs > 0; };
  json::object health{{"state", state_of(faults, std::ranges::any_of(kinds, has_a_past))}, {"since", iso_time(since)}};
  add_kinds(health, fleet, kinds, "earlier");
  return health;
}

}  // namespace runnerwatch::web
