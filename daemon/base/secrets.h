#pragma once

#include <string>

namespace runnerwatch {

// For a message that quotes what it was given: a secret may have been pasted in the wrong place, or echoed by a server.
std::string without_secrets(std::string message);

}  // namespace runnerwatch
