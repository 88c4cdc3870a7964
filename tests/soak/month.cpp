#include <fmt/format.h>
#include <malloc.h>

#include "chaos/churn.h"
#include "loopback/system.h"
#include "soak/soak.h"

namespace runnerwatch::soak {
namespace {

using Sizes = std::map<std::string, std::size_t>;

Sizes sizes_after(int days) {
  const test::Folder folder;
  test::Scenario scenario;
  scenario.state_file = folder / "state.db";
  // The default would prune nothing within the month.
  scenario.keep_history = 7 * one_day;
  chaos::Churn churn(scenario, 1);
  std::size_t events = 0;
  for (int day = 0; day < days; ++day) {
    churn.run_for(one_day);
    events += scenario.hook.messages.size();
    scenario.github.log.clear();
    for (sim::Inbox* inbox : {&scenario.hook, &scenario.slack}) {
      inbox->attempts.clear();
      inbox->messages.clear();
    }
  }
  Sizes sizes{{"events sent so far", events}, {"lines of metrics", std::ranges::count(scenario.get("/metrics"), '\n')}};
  // The daemon's part of the heap is what goes with it.
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t with_daemon = heap();
  scenario.crash();
  sizes["KiB on the heap"] = (with_daemon - heap()) / 1024;
  sizes["KiB in the database"] = file_size(scenario.state_file) / 1024;
  return sizes;
}

}  // namespace

Outcome month() {
  const Sizes earlier = sizes_after(20);
  Outcome outcome;
  for (const auto& [name, size] : sizes_after(30)) {
    outcome.figures += fmt::format("  {:<22}{:>7} after 20 days{:>7} after 30\n", name, earlier.at(name), size);
    // Steady growth would add a half.
    if (!name.starts_with("events") && size > earlier.at(name) * 11 / 10) outcome.errors.push_back(name + " grow");
  }
  return outcome;
}

}  // namespace runnerwatch::soak
