#pragma once

#include <string>

#include "cli/terminal.h"
#include "detect/explanation.h"

namespace runnerwatch::cli {

// The verdict, the causes with counts, then the jobs: as many as fit on one screen, or `every_job`.
std::string explanation_text(const detect::Explanation& explanation, const std::optional<fleet::Version>& latest,
                             bool every_job, const Style& style);

}  // namespace runnerwatch::cli
