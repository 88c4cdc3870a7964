#pragma once

#include "actions/decide/policy.h"
#include "text/command_line.h"

namespace runnerwatch::text {

// By which a daemon knows its own comment again.
inline constexpr std::string_view comment_marker = "<!-- runnerwatch -->";

// Markdown for the author of a change. It has no line of a log, and names stand only in code spans.
std::string comment_on(const std::string& commit, const std::vector<actions::JobNote>& notes,
                       const judge::OperatorRules& causes);

std::string in_words(const actions::StoryActions& done, const CommandLine& commands);
std::string in_words(const std::string& runner, const fleet::OutOfService& drain);

}  // namespace runnerwatch::text
