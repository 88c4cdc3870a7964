#include <fmt/format.h>

#include "base/text.h"
#include "detect/by_runner.h"
#include "detect/describe.h"
#include "detect/detector.h"

namespace runnerwatch::detect {
namespace {

constexpr std::string_view kind = "runner_flapping";

// It takes several drops to begin, and half the window without any to end.
bool flaps(const fleet::Survey& survey, const fleet::Runner& runner, const Finding* open) {
  const fleet::Tuning& tuning = survey.fleet.policy.tuning;
  if (runner.ephemeral || runner.flapping.drops.empty() ||
      runner.flapping.drops.back() < runner.seen_at - tuning.flapping_window / 2)
    return false;
  if (open && open->names(runner.name)) return true;
  // The newest drop may yet turn out to be a reboot after a job that hasn't been read.
  const Time settled = survey.now - 4 * survey.fleet.policy.interval;
  return static_cast<std::size_t>(std::ranges::count_if(
             runner.flapping.drops, [&](Time drop) { return drop <= settled; })) >= tuning.flapping_drops;
}

std::string advice(const Machines& machines) {
  return fmt::format("Look in {} for a runner service that restarts, and check its network, proxy and clock.",
                     machines.system_log());
}

std::vector<Finding> find(const fleet::Survey& survey, const OpenFindings& open) {
  return find_by_runner(
      survey, kind, "flapping runners",
      [&](const fleet::RunnerView& view) -> std::optional<Symptom> {
        const fleet::Runner& runner = *view.runner;
        if (runner.flapping.drops.empty() ||
            !flaps(survey, runner, last_finding(open, {std::string(kind), view.list->scope, runner.pool})))
          return std::nullopt;
        return Symptom{runner.flapping.drops.front(), fmt::format("has dropped off and returned {} in {}, last at {}",
                                                                  count_of(runner.flapping.drops.size(), "time"),
                                                                  describe(survey.fleet.policy.tuning.flapping_window),
                                                                  readable_time(runner.flapping.drops.back()))};
      },
      {.one = "runner keeps dropping off",
       .several = "runners keep dropping off",
       .impact = "A job that is running during a longer drop will fail, and waiting jobs start late.",
       .advice = advice});
}

std::optional<Ending> end(const fleet::Survey& survey, const Finding& last) {
  const auto registered = still_registered(survey, last);
  if (any_has_unknown_status(registered)) return std::nullopt;
  const std::string names = name_some(last.runner_names());
  if (registered.empty()) return Ending{Resolution::runners_removed, fmt::format("{} left the pool.", names)};
  if (std::ranges::any_of(registered, [](const fleet::RunnerView* view) { return view->runner->offline(); })) {
    return Ending{Resolution::window_passed, fmt::format("{} stopped flapping, but only by staying offline.", names)};
  }
  return Ending{Resolution::recovered, fmt::format("{} stayed online for {}.", names,
                                                   describe(survey.fleet.policy.tuning.flapping_window / 2))};
}

Needs needs(const Finding& /*finding*/) { return {.always = {fleet::Source::runners}}; }

}  // namespace

Detector runner_flapping() {
  return {.kind = kind, .trouble = "flapping runners", .needs = needs, .find = find, .end = end};
}

}  // namespace runnerwatch::detect
