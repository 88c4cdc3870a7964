#include "detect/machines.h"

#include <array>

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::detect {
namespace {

using fleet::System;

struct Habits {
  System system;
  std::string_view name;
  std::string_view service_status;
  std::string_view log;
};

constexpr std::array habits{
    Habits{System::gnu_linux, "Linux", "systemctl status 'actions.runner.*'", "journal"},
    Habits{System::macos, "macOS", "./svc.sh status in the runner's folder", "log in Console"},
    Habits{System::windows, "Windows", "Get-Service 'actions.runner.*' in PowerShell", "event log"}};

}  // namespace

Machines::Machines(const std::vector<const fleet::RunnerView*>& runners) {
  for (const fleet::RunnerView* view : runners) add(*view->runner);
}

void Machines::add(const fleet::Runner& runner) {
  systems_.insert(runner.system == System::unknown ? fleet::system_named_in(runner.labels) : runner.system);
  any_static_ = any_static_ || !runner.ephemeral;
}

void Machines::add(const fleet::Fleet& fleet, const fleet::Job& job) {
  if (const fleet::Runner* runner = fleet.runner_of(job)) return add(*runner);
  systems_.insert(fleet::system_named_in(job.labels));
  any_static_ = any_static_ || !job.runner_ephemeral;
}

std::string Machines::service() const {
  std::vector<std::string> commands;
  for (const Habits& each : habits) {
    if (!systems_.contains(each.system)) continue;
    commands.push_back(systems_.size() == 1 ? std::string(each.service_status)
                                            : fmt::format("on {}, {}", each.name, each.service_status));
  }
  return commands.empty() ? "its runner service" : fmt::format("its runner service ({})", join(commands, "; "));
}

std::string Machines::system_log() const {
  const auto* only =
      std::ranges::find_if(habits, [&](const Habits& each) { return systems_ == std::set{each.system}; });
  return fmt::format("the machine's {}", only == habits.end() ? "system log" : only->log);
}

}  // namespace runnerwatch::detect
