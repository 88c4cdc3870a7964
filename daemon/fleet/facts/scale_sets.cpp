#include "fleet/facts/fleet.h"
#include "fleet/facts/pools.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::string_view runner_infix = "-runner-";
constexpr std::size_t suffix_length = 5;
// Kubernetes draws its random suffixes from these, which tells "g7znw" from "cpu16".
constexpr std::string_view generated_letters = "bcdfghjklmnpqrstvwxz2456789";

}  // namespace

// SET-xxxxx-runner-xxxxx or SET-runner-xxxxx? What jobs ask for settles it; until then the letters do.
std::string set_named_in(const Fleet& fleet, const std::string& scope, const std::string& runner_name,
                         const Labels& asked) {
  std::string stem = lower(runner_name.substr(0, runner_name.size() - suffix_length - runner_infix.size()));
  if (stem.size() < suffix_length + 2 || stem[stem.size() - suffix_length - 1] != '-') return stem;
  std::string shorter = stem.substr(0, stem.size() - suffix_length - 1);
  if (asked.has(stem)) return stem;
  if (asked.has(shorter)) return shorter;
  for (const std::string& name : {stem, shorter}) {
    if (const ScaleSet* set = find_in(fleet.scale_sets, {scope, name}); set && set->named_by_jobs) return name;
  }
  return stem.find_first_not_of(generated_letters, shorter.size() + 1) == std::string::npos ? shorter : stem;
}

bool names_a_scale_set(const std::string& runner_name) {
  if (runner_name.size() <= runner_infix.size() + suffix_length) return false;
  const std::size_t suffix = runner_name.size() - suffix_length;
  return std::string_view(runner_name).substr(0, suffix).ends_with(runner_infix) &&
         runner_name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789", suffix) == std::string::npos;
}

// A machine that someone called "gpu-runner-alpha" has the usual labels, and GitHub doesn't call it ephemeral.
bool in_scale_set(const RunnerReport& runner) {
  return names_a_scale_set(runner.name) && (runner.flagged_ephemeral || !runner.labels.has("self-hosted"));
}

std::string note_scale_set(Fleet& fleet, const std::string& scope, const std::string& runner_name, const Labels& asked,
                           Time at) {
  std::string name = set_named_in(fleet, scope, runner_name, asked);
  ScaleSet& set = fleet.scale_sets[{scope, name}];
  if (set.labels.empty()) set.labels = Labels({name});
  if (!set.labels.covers(asked)) set.labels = set.labels.with(asked);
  set.named_by_jobs = set.named_by_jobs || asked.has(name);
  set.last_seen = std::max(set.last_seen, at);
  return name;
}

}  // namespace runnerwatch::fleet
