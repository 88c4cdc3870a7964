#pragma once

#include <optional>
#include <string>

#include "fleet/facts/fleet.h"

// GitHub's larger runners have free names and ordinary groups, and their machines can show in a runner list.
namespace runnerwatch::fleet {

// NAME, if the machine is called NAME_hexdigits.
std::optional<std::string> larger_runner_named_in(const std::string& machine);

void note_larger_runner(Org& org, const std::string& name);

// Whether these labels name a larger runner of the repository's organisation or of an enterprise.
bool names_a_larger_runner(const Fleet& fleet, const Repo& repo, const Labels& labels);

}  // namespace runnerwatch::fleet
