#pragma once

#include <set>
#include <string>

namespace runnerwatch::test {

// What users can depend on, found out from the program itself.

// "silence add", and "silence add --for"
std::set<std::string> commands_and_flags();
// "alerts.receivers[].slack.channel"
std::set<std::string> configuration_keys();
// "kind queue_starved", "cause all_busy", "resolution recovered"
std::set<std::string> words();
// Without their prefix.
std::set<std::string> metric_names();

}  // namespace runnerwatch::test
