#include "detect/parts.h"

namespace runnerwatch::detect::runner_flapping {
namespace {

constexpr std::string_view kind = "runner_flapping";

// It takes several drops to begin, and half the window without any to end.
bool flaps(const fleet::Overview& overview, const fleet::Runner& runner, const Finding* open) {
  const fleet::Tuning& tuning = overview.fleet.policy.tuning;
  if (runner.ephemeral || runner.flapping.drops.empty() ||
      runner.flapping.drops.back() < runner.seen_at - tuning.flapping_window / 2)
    return false;
  if (open && open->names(runner.name)) return true;
  // The newest drop may yet turn out to be a reboot after a job that hasn't been read.
  const Time settled = overview.now - 4 * overview.fleet.policy.interval;
  return static_cast<std::size_t>(std::ranges::count_if(
             runner.flapping.drops, [&](Time drop) { return drop <= settled; })) >= tuning.flapping_drops;
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  return find_by_runner(overview, kind, [&](const fleet::RunnerView& view) -> std::optional<Symptom> {
    const std::vector<Time>& drops = view.runner->flapping.drops;
    if (drops.empty() ||
        !flaps(overview, *view.runner, last_finding(open, {std::string(kind), view.list->scope, view.runner->pool})))
      return std::nullopt;
    const Duration window = overview.fleet.policy.tuning.flapping_window;
    return Symptom{drops.front(),
                   {.kind = Clue::Kind::drops_off, .count = drops.size(), .at = drops.back(), .length = window}};
  });
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  const auto registered = still_registered(overview, last);
  if (any_has_unknown_status(registered)) return std::nullopt;
  if (registered.empty()) return Ending{Resolution::runners_removed};
  if (std::ranges::any_of(registered, is_offline)) return Ending{Resolution::window_passed};
  return Ending{Resolution::recovered};
}

}  // namespace

Detector detector() { return {.kind = kind, .needs = needs_runners, .find = find, .end = end}; }

}  // namespace runnerwatch::detect::runner_flapping
