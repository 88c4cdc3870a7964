#pragma once

#include <optional>
#include <string>

#include "alert/stories/story.h"
#include "alert/announce/last_message.h"

// What is worth another message about a story. Each gives a sentence that says what is new, or nothing.
namespace runnerwatch::alert {

std::optional<std::string> rise_in(const Cast& cast, const LastMessage& told);
std::optional<std::string> new_cause_in(const Cast& cast, const LastMessage& told, bool may_repeat);
std::optional<std::string> growth_in(const Cast& cast, const LastMessage& told);

// After a message.
void note_what_was_told(Thread& thread, const Cast& cast);
// A recovery in part brings no message, yet a relapse from it must.
void lower_the_bar(LastMessage& told, const Cast& cast);

}  // namespace runnerwatch::alert
