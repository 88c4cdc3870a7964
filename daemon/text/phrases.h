#pragma once

#include "alert/incidents/incident.h"

// Parts of sentences that findings, stories and verdicts share.
namespace runnerwatch::text {

// A name, short enough to leave room for the rest of a sentence.
inline std::string short_name(const std::string& name) { return shorten(name, 100); }

// Its pool's title.
inline std::string pool_in_words(const detect::Finding& finding) {
  return short_name(finding.pool_title.empty() ? finding.pool : finding.pool_title);
}

// "a, b and 2 more"
inline std::string short_names(const std::vector<std::string>& names, std::size_t shown) {
  return name_some(list_of(names, short_name), shown);
}

inline std::string capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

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
std::string in_words(const fleet::HostSign& sign);

// Why a job gets no runner.

// Ends the sentence "jobs have waited for gpu: ".
std::string in_words(const detect::WaitReason& reason);
std::string advice_on(const detect::WaitReason& reason, const detect::Machines& machines);

}  // namespace runnerwatch::text
