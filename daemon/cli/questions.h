#pragma once

#include <optional>
#include <string>

namespace runnerwatch::cli {

// Each asks on standard output, and reads a line of standard input. Without one, the answer is empty, or no.
std::string ask_line(std::string_view question);
bool ask_yes(std::string_view question);

// Empty unless one has been typed already.
std::optional<std::string> typed_line();

}  // namespace runnerwatch::cli
