#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "detect/finding.h"
#include "detect/machines.h"
#include "fleet/facts/survey.h"

// For kinds that judge each runner by itself, and make one finding for each pool.
namespace runnerwatch::detect {

struct Symptom {
  Time since;
  std::string evidence;      // Follows the runner's name.
  std::vector<JobRef> jobs;  // The last is linked to.
};

struct Wording {
  std::string_view one;  // Follows "1 ".
  std::string_view several;
  std::string_view impact;
  std::string (*advice)(const Machines& machines);
};

std::vector<Finding> find_by_runner(const fleet::Survey& survey, std::string_view kind, std::string_view title,
                                    const std::function<std::optional<Symptom>(const fleet::RunnerView&)>& examine,
                                    const Wording& wording);

}  // namespace runnerwatch::detect
