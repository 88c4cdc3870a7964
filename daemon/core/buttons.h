#pragma once

#include "core/monitor.h"
#include "notify/slack_buttons.h"

namespace runnerwatch::core {

// Does what an operator's press asks, at most once however often it comes. Returns what to answer them.
std::string take_press(Monitor& monitor, const notify::Press& press, const std::vector<std::string>& operators,
                       Time now);

}  // namespace runnerwatch::core
