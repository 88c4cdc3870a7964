#pragma once

#include <string>
#include <vector>

#include "alert/incidents/incident.h"

// An incident as it concerns the repositories that match some globs.
namespace runnerwatch::alert {

// Whether it has interrupted a job of theirs, or made one overdue. A repository's own runners are its concern anyway.
bool affects(const detect::Finding& finding, const std::vector<std::string>& repos);

// With no job, link or sentence that is about another repository.
Incident narrowed(Incident incident, const std::vector<std::string>& repos);

}  // namespace runnerwatch::alert
