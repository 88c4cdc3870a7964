#include "base/build_info.h"

namespace runnerwatch {

std::string program_version() { return RUNNERWATCH_VERSION; }

std::string user_agent() { return "runnerwatch/" + program_version(); }

}  // namespace runnerwatch
