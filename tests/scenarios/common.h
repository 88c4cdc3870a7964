#pragma once

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "sim/views.h"
#include "support/catch.h"
#include "virtual_time/scenario.h"

namespace runnerwatch::test {

inline const sim::Labels gpu{"self-hosted", "gpu"};

// The promised delays, with default settings.
inline constexpr Duration heartbeat_bound = 5min + 3 * 30s;
inline constexpr Duration queue_bound = 10min + 2 * 30s;

inline std::vector<sim::Runner*> add_runners(sim::World& world, int count,
                                             const sim::Labels& labels = sim::linux_labels) {
  std::vector<sim::Runner*> runners;
  runners.reserve(count);
  for (int n = 1; n <= count; ++n)
    runners.push_back(&world.add_runner(fmt::format("metal-{}", world.runners.size() + 1), labels));
  return runners;
}

inline void add_repos(sim::World& world, int count) {
  for (int n = 0; n < count; ++n) world.repo(fmt::format("repo-{}", n));
}

inline Names events_of(const sim::Inbox& hook) {
  Names events;
  for (const auto& message : hook.messages) events.push_back(field(message.body, "event"));
  return events;
}

// The incident of the only `resolved` event of this kind.
inline boost::json::value resolved(const Scenario& scenario, std::string_view kind) {
  const auto events = scenario.hook.incidents("resolved", kind);
  REQUIRE(events.size() == 1);
  return events.front();
}

}  // namespace runnerwatch::test
