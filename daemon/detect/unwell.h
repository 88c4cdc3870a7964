#pragma once

#include "detect/parts.h"

// From a fault that the comparison shows to the parts of a finding.
namespace runnerwatch::detect {

using MaybeFault = std::optional<compare::Fault>;

// Whether it begins an incident, or keeps one that `is_open`.
bool is_to_be_told(const MaybeFault& fault, bool is_open, Time now);

// Those that it is to blame for.
std::vector<JobRef> jobs_of(const fleet::Fleet& fleet, const compare::Fault& fault);
// The clue, as one about its latest job.
Clue about_latest(const fleet::Fleet& fleet, const compare::Fault& fault, Clue clue);

using FaultsOfRunner = std::vector<MaybeFault compare::Faults::*>;

// One finding for each pool, of the static runners that have any of these faults. The first gives a runner its clue.
std::vector<Finding> find_unwell_runners(const fleet::Overview& overview, const OpenFindings& open,
                                         std::string_view kind, const FaultsOfRunner& faults,
                                         Clue (*clue_of)(const compare::Faults& all, const compare::Fault& fault));
Ending ending_of_unwell_runners(const fleet::Overview& overview, const Finding& last, const FaultsOfRunner& faults);

// Without its details and clues.
Finding finding_of_pool(const fleet::Overview& overview, std::string_view kind, const fleet::ScopedName& pool,
                        const compare::Fault& fault, const Finding* last);
Ending ending_of_pool(const MaybeFault& fault, const Finding& last);

}  // namespace runnerwatch::detect
