#pragma once

#include "alert/stories/story.h"
#include "alert/announce/delivery.h"
#include "alert/announce/last_message.h"

// Puts a story into words, as one incident with notes, for any receiver to render.
namespace runnerwatch::alert {

std::string title_of(const Cast& cast);
std::string summary_of(const Cast& cast);

Delivery story_so_far(const std::string& id, const Thread& thread, const Cast& cast);
// `last` is the incident that ended last, or that left it last.
Delivery end_of_story(const std::string& id, const Thread& thread, const Incident& last, Time now);
Delivery end_by_absorption(const std::string& id, const Thread& thread, const Cast& absorber, Time now);

}  // namespace runnerwatch::alert
