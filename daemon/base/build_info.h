#pragma once

#include <string>

namespace runnerwatch {

std::string program_version();
std::string user_agent();

}  // namespace runnerwatch
