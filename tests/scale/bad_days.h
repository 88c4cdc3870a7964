#pragma once

#include <string>

#include "virtual_time/scenario.h"

// Days on which one fault makes many incidents. Each is played until all is well again, and returns when it began.
namespace runnerwatch::scale {

// For two hours GitHub hands out no job, to its own runners or to twelve pools of idle ones.
Time play_githubs_outage(test::Scenario& scenario);

// The large fleet is cut off for an hour. Its 1,900 jobs are lost and 9,000 pile up. Halfway through, someone mistypes
// a label as "gpuu", and gives up on that job at the end.
Time play_the_worst_day(test::Scenario& scenario, Duration after_the_repair = 1h);

// 300 pools of three die within 10 minutes, each with a job waiting, and return within 20.
Time play_pools_falling_in_turn(test::Scenario& scenario);

}  // namespace runnerwatch::scale
