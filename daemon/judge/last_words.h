#pragma once

#include "judge/clues.h"
#include "judge/ending.h"

// What is left to go by when a step shows neither a known fault nor an error of the change's own.
namespace runnerwatch::judge {

// `curl --silent` fails with nothing but its code.
void take_code_of_curl(Reading& reading, const std::vector<Said>& lines, bool runs_curl);
// Gives the cause job_failed or unknown_error, with no weight, or none if the lines say nothing.
void take_last_words(Reading& reading, const std::vector<Said>& lines);

}  // namespace runnerwatch::judge
