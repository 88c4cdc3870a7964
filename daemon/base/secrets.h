#pragma once

#include <string>
#include <string_view>

namespace runnerwatch {

// For a message that quotes what it was given: a secret may have been pasted in the wrong place, or echoed by a server.
std::string without_secrets(std::string message);

// Likewise for the start of a text. Cutting first could leave too little of a secret to tell it by.
std::string excerpt_without_secrets(std::string_view text, std::size_t bytes);

}  // namespace runnerwatch
