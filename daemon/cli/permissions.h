#pragma once

#include <string>
#include <vector>

#include "fleet/survey.h"

namespace runnerwatch::cli {

struct Permission {
  std::string_view name;
  fleet::Health health;
  std::string found;        // If it could be read.
  std::string_view unseen;  // Without it.
  bool essential = false;
};

// What a trial of the fleet showed of each read that the scope needs.
std::vector<Permission> permissions(const fleet::Survey& survey, const std::string& scope, std::size_t sampled_repos);

std::size_t runners_covered(const fleet::Fleet& fleet, const std::string& scope);
std::size_t repos_covered(const fleet::Fleet& fleet, const std::string& scope);

}  // namespace runnerwatch::cli
