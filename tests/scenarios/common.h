#pragma once

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "sim/views.h"
#include "support/catch.h"
#include "virtual_time/scenario.h"

namespace runnerwatch::test {

inline const sim::Labels gpu{"self-hosted", "gpu"};
inline const sim::Labels spot{"self-hosted", "spot"};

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

// Twelve of an autoscaler's machines come, do one job each, and go.
inline void play_waves(Scenario& scenario, Duration job_length = 2min, const sim::Labels& labels = spot) {
  sim::World& world = scenario.world;
  for (int wave = 0; wave < 3; ++wave) {
    sim::Run& run = world.add_run();
    for (int n = 0; n < 4; ++n) world.start(world.queue(run, labels), world.add_machine(labels));
    scenario.run_for(job_length);
    for (sim::Job* job : run.jobs) world.finish(*job);
  }
  scenario.run_for(3min);
}

inline boost::json::value pool_named(const Scenario& scenario, std::string_view name) {
  const boost::json::value status = boost::json::parse(scenario.get("/api/v1/status"));
  for (const auto& pool : status.at("pools").as_array()) {
    if (field(pool, "name") == name) return pool;
  }
  return nullptr;
}

inline Names events_of(const sim::Inbox& hook) {
  Names events;
  for (const auto& message : hook.messages) events.push_back(field(message.body, "event"));
  return events;
}

// Each message, as its reader sees it.
inline Names transcript_of(const sim::Inbox& slack) {
  Names messages;
  for (const auto& message : slack.messages) messages.push_back(sim::as_read(message.body));
  return messages;
}

inline Names headers_of(const sim::Inbox& slack) {
  Names headers = transcript_of(slack);
  for (std::string& message : headers) message.resize(message.find('\n'));
  return headers;
}

inline void set_online(const std::vector<sim::Runner*>& runners, bool online) {
  for (sim::Runner* runner : runners) runner->online = online;
}

// The incident of the only `resolved` event of this kind.
inline boost::json::value resolved(const Scenario& scenario, std::string_view kind) {
  const auto events = scenario.hook.incidents("resolved", kind);
  REQUIRE(events.size() == 1);
  return events.front();
}

}  // namespace runnerwatch::test
