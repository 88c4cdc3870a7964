#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

using fleet::Shortfall;

constexpr std::string_view kind = "pool_undersized";
constexpr int days_that_make_a_habit = 3;

// It takes more to open than to stay open, so that a pool near the line is told once.
bool is_too_small(const Shortfall& shortfall, bool is_open) {
  if (is_open) return shortfall.advice.p95_now > shortfall.queue_wait;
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

std::string capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

Finding describe_shortfall(const fleet::Survey& survey, const Shortfall& shortfall, const Key& key) {
  const sizing::Advice& advice = shortfall.advice;
  Finding finding{.key = key,
                  .pool = shortfall.pools.size() == 1 ? shortfall.pools.front().name : "",
                  .links = {runners_link(survey.fleet, key.scope)},
                  .since = survey.now,
                  .confirmed_at = survey.now};
  std::vector<std::string> titles;
  for (const fleet::ScopedName& pool : shortfall.pools) {
    const fleet::PoolView* view = find_in(survey.pools, pool);
    finding.pools.push_back(pool.name);
    if (view && !view->runners.empty()) titles.push_back(pool_in_words(survey.fleet, pool));
  }
  if (titles.empty()) titles.push_back(pool_in_words(survey.fleet, shortfall.pools.front()));
  const std::string place = name_some(titles, 4);
  finding.title = "too few runners for the load in " + place;
  finding.impact = fmt::format("One job in twenty waits {} or longer.", describe(*advice.p95_now));
  finding.evidence = {fmt::format("On {} of the last {} with jobs, over one job in twenty waited past {}.",
                                  shortfall.days_with_long_waits, count_of(shortfall.days, "day"),
                                  describe(shortfall.queue_wait))};
  if (titles.size() > 1) finding.evidence.emplace_back("These pools share queues, so they are sized together.");
  std::ranges::copy(advice.details, std::back_inserter(finding.evidence));
  finding.summary = fmt::format("Long waits are usual in {}", place);
  if (advice.runners.empty()) {
    finding.advice = capitalised(advice.text) + ".";
    return finding;
  }
  finding.summary += ": " + advice.text;
  finding.advice = fmt::format("{}, or run fewer jobs there. If such waits are acceptable, raise queue_wait for {}.",
                               shortfall.is_autoscaled ? "Raise the autoscaler's limit" : "Add those runners",
                               titles.size() > 1 ? "these pools" : "this pool");
  return finding;
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  std::vector<Finding> findings;
  for (const Shortfall& shortfall : survey.fleet.usual.shortfalls) {
    // Pools join and leave a set, and its incident goes on.
    const auto last = std::ranges::find_if(open, [&](const auto& entry) {
      return entry.first.kind == kind && is_about(*entry.second, shortfall) &&
             std::ranges::count(findings, entry.first, &Finding::key) == 0;
    });
    const fleet::ScopedName& first = shortfall.pools.front();
    const Key key = last == open.end() ? Key{std::string(kind), first.scope, first.name} : last->first;
    if (is_too_small(shortfall, last != open.end())) findings.push_back(describe_shortfall(survey, shortfall, key));
  }
  return findings;
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const fleet::Usual& usual = survey.fleet.usual;
  if (usual.sized_at == long_ago) return std::nullopt;
  const auto shortfall = std::ranges::find_if(usual.shortfalls, std::bind_front(is_about, std::cref(last)));
  if (shortfall != usual.shortfalls.end() && is_too_small(*shortfall, true))
    return Ending{Resolution::unwatched, "Its pools now share queues with others, and are sized with those."};
  if (shortfall != usual.shortfalls.end() && shortfall->advice.p95_now) {
    return Ending{Resolution::recovered,
                  fmt::format("With the runners that there are now, 19 jobs in 20 start within {}.",
                              describe(*shortfall->advice.p95_now))};
  }
  // An outage leaves too few jobs to tell by.
  const auto is_down = [&](const std::string& pool) {
    const fleet::PoolView* view = find_in(survey.pools, fleet::ScopedName{last.key.scope, pool});
    return view && !view->runners.empty() && view->online() == 0;
  };
  if (std::ranges::any_of(last.pools, is_down)) return std::nullopt;
  const auto is_staffed = [&](const std::string& pool) { return survey.fleet.pools.contains({last.key.scope, pool}); };
  if (std::ranges::none_of(last.pools, is_staffed)) return Ending{Resolution::runners_removed, "Its runners are gone."};
  return Ending{Resolution::window_passed, "The last week's jobs no longer show that long waits are usual there."};
}

Needs needs(const Finding& /*finding*/) { return {.always = {fleet::Source::runners, fleet::Source::jobs}}; }

}  // namespace

Detector pool_undersized() {
  return {.kind = kind,
          .trouble = "too few runners for the load",
          .needs = needs,
          .find = find,
          .end = end,
          .reminders = Reminders::weekly};
}

}  // namespace runnerwatch::detect
