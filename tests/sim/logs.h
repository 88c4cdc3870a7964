#pragma once

#include "http/message.h"
#include "sim/world.h"

namespace runnerwatch::sim {

// As Azure's blob store answers: it takes a range from a given byte, and ignores one that counts from the end.
http::Response stored_log(const Job& job, std::string_view range, bool of_last_step);

}  // namespace runnerwatch::sim
