#pragma once

#include <vector>

#include "alert/incidents/incident.h"
#include "fleet/facts/policy.h"

// A story is a cause with its symptoms, incidents of one kind and cause that began together, or queues that wait
// for the same runners.
namespace runnerwatch::alert {

// A symptom follows its cause. Any other incident stays in the story that it is in when its `group_wait` ends.
void assign_stories(const std::vector<Incident*>& open, const fleet::Policy& policy, Duration group_wait, Time now);

// Whether it is the symptom of something that nobody here can mend, and so adds nothing to that.
bool comes_of_what_is_out_of_our_hands(const detect::Finding& finding);

}  // namespace runnerwatch::alert
