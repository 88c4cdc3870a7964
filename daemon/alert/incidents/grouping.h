#pragma once

#include <vector>

#include "alert/incidents/incident.h"
#include "fleet/facts/policy.h"

// A story is a cause with its symptoms, incidents of one kind and cause that began together, or queues that wait
// for the same runners.
namespace runnerwatch::alert {

// A symptom follows its cause. Any other incident stays in the story that it is in when its `group_wait` ends.
// A story has the id of the incident that it began with, and keeps it unless it turns out to be part of another.
void assign_stories(const std::vector<Incident*>& open, const fleet::Policy& policy, Duration group_wait, Time now);

}  // namespace runnerwatch::alert
