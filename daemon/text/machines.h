#pragma once

#include "alert/incidents/wording.h"

namespace runnerwatch::text {

// "its runner service (systemctl status 'actions.runner.*')"
std::string service_of(const detect::Machines& machines);
// "the machine's journal"
std::string system_log_of(const detect::Machines& machines);

// A cause that half of its runners' machines show leads its summary and advice.
void add_what_machines_show(alert::WordedFinding& finding);
// "69 runners in k8s were evicted from 3 nodes (a, b and c)". Empty unless half of `all` share a cause.
std::string common_cause_in_words(const std::vector<detect::RunnerCause>& causes, std::size_t all,
                                  std::string_view place);
std::string_view remedy_for(HostCause cause);

}  // namespace runnerwatch::text
