#pragma once

#include "detect/finding.h"

namespace runnerwatch::detect {

// Gives the finding what its runners' machines show. A cause that half of them share leads its summary and advice.
void add_host_causes(Finding& finding, const fleet::HostEvidences& evidence);

// "69 runners in k8s were evicted from 3 nodes (a, b and c)". Empty unless half of `all` share a cause.
std::string common_cause_in_words(const std::vector<RunnerCause>& causes, std::size_t all, std::string_view place);
std::optional<HostCause> common_cause(const std::vector<RunnerCause>& causes, std::size_t all);

std::string_view remedy_for(HostCause cause);

}  // namespace runnerwatch::detect
