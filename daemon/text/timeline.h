#pragma once

#include "alert/incidents/incident.h"

namespace runnerwatch::text {

// What an incident's timeline says of a change of that kind.
std::string timeline_line(std::string_view kind, const alert::Incident& incident);

}  // namespace runnerwatch::text
