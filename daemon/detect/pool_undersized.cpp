#include "detect/detector.h"

namespace runnerwatch::detect::pool_undersized {
namespace {

using fleet::Shortfall;

constexpr std::string_view kind = "pool_undersized";
constexpr int days_that_make_a_habit = 3;

// It takes more to open than to stay open, so that a pool near the line is told once.
bool is_too_small(const Shortfall& shortfall, bool is_open) {
  if (is_open) return shortfall.waits_too_long();
  // An autoscaler that is slow below its peak has no size to mend.
  if (shortfall.is_autoscaled && shortfall.advice.runners.empty()) return false;
  return shortfall.days_with_long_waits >= days_that_make_a_habit &&
         shortfall.advice.p95_now > 3 * shortfall.queue_wait / 2;
}

bool is_about(const Finding& finding, const Shortfall& shortfall) {
  return std::ranges::any_of(shortfall.pools, [&](const fleet::ScopedName& pool) {
    return pool.scope == finding.key.scope && holds(finding.pools, pool.name);
  });
}

Finding finding_of(const fleet::Overview& overview, const Shortfall& shortfall, const Key& key) {
  Finding finding{.key = key,
                  .pool = shortfall.pools.size() == 1 ? shortfall.pools.front().name : "",
                  .since = overview.now,
                  .confirmed_at = overview.now,
                  .runners_owner = key.scope};
  std::vector<std::string> titles;
  for (const fleet::ScopedName& pool : shortfall.pools) {
    const fleet::PoolView* view = find_in(overview.pools, pool);
    finding.pools.push_back(pool.name);
    if (view && !view->runners.empty()) titles.push_back(fleet::title_of(overview.fleet, pool));
  }
  if (titles.empty()) titles.push_back(fleet::title_of(overview.fleet, shortfall.pools.front()));
  finding.clues = {{.kind = Clue::Kind::days_with_long_waits,
                    .count = static_cast<std::size_t>(shortfall.days_with_long_waits),
                    .total = static_cast<std::size_t>(shortfall.days),
                    .length = shortfall.queue_wait}};
  if (titles.size() > 1) finding.clues.push_back({Clue::Kind::pools_share_queues});
  finding.details = Undersized{shortfall, std::move(titles)};
  return finding;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const Shortfall& shortfall : overview.fleet.usual.shortfalls) {
    // Pools join and leave a set, and its incident goes on.
    const auto last = std::ranges::find_if(open, [&](const auto& entry) {
      return entry.first.kind == kind && is_about(*entry.second, shortfall) &&
             std::ranges::count(findings, entry.first, &Finding::key) == 0;
    });
    const fleet::ScopedName& first = shortfall.pools.front();
    const Key key = last == open.end() ? Key{std::string(kind), first.scope, first.name} : last->first;
    if (is_too_small(shortfall, last != open.end())) findings.push_back(finding_of(overview, shortfall, key));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const fleet::Usual& usual = overview.fleet.usual;
  if (usual.sized_at == long_ago) return std::nullopt;
  const auto shortfall = std::ranges::find_if(usual.shortfalls, std::bind_front(is_about, std::cref(last)));
  if (shortfall != usual.shortfalls.end() && is_too_small(*shortfall, true)) return Ending{Resolution::unwatched};
  if (shortfall != usual.shortfalls.end() && shortfall->advice.p95_now) {
    return Ending{Resolution::recovered, Ending::Why::plain, {}, *shortfall->advice.p95_now};
  }
  // An outage leaves too few jobs to tell by.
  const auto is_down = [&](const std::string& pool) {
    const fleet::PoolView* view = find_in(overview.pools, {last.key.scope, pool});
    return view && !view->runners.empty() && view->online() == 0;
  };
  if (std::ranges::any_of(last.pools, is_down)) return std::nullopt;
  const auto is_staffed = [&](const std::string& pool) {
    return overview.fleet.pools.contains({last.key.scope, pool});
  };
  if (std::ranges::none_of(last.pools, is_staffed)) return Ending{Resolution::runners_removed};
  return Ending{Resolution::window_passed};
}

}  // namespace

Detector detector() {
  return {.kind = kind, .needs = needs_runners_and_jobs, .find = find, .end = end, .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect::pool_undersized
