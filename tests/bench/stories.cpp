#include <cstdio>

#include <fmt/format.h>

#include "scale/bad_days.h"

// Prints what Slack is told on each bad day, to be read as its reader would.
int main() try {
  using namespace runnerwatch;
  const std::array days{std::pair{"GitHub's own outage", &scale::play_githubs_outage},
                        std::pair{"The worst day", +[](test::Scenario& day) { return scale::play_the_worst_day(day); }},
                        std::pair{"300 pools fall and rise in turn", &scale::play_pools_falling_in_turn}};
  for (const auto& [name, play] : days) {
    test::Scenario scenario;
    scenario.options.receivers.push_back({.name = "oncall", .kind = test::pagerduty});
    const Time began = play(scenario);
    fmt::print("\n{}: {} Slack messages, {} events for PagerDuty, {} for a webhook\n", name,
               scenario.slack.messages.size(), scenario.pager.messages.size(), scenario.hook.messages.size());
    for (const sim::Inbox::Message& message : scenario.slack.messages)
      fmt::print("\nAfter {}:\n{}", describe(message.at - began), sim::as_read(message.body));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 70;
}
