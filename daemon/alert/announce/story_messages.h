#pragma once

#include "alert/announce/delivery.h"
#include "alert/announce/last_message.h"

// A story as one incident with notes, for any receiver to render.
namespace runnerwatch::alert {

Delivery story_so_far(const std::string& id, const Thread& thread, const Story& story);
// `last` is the incident that ended last, or that left it last.
Delivery end_of_story(const std::string& id, const Thread& thread, const Incident& last, Time now);
Delivery end_by_absorption(const std::string& id, const Thread& thread, const Story& absorber, Time now);

}  // namespace runnerwatch::alert
