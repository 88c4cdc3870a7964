#pragma once

#include "fleet/facts/policy.h"
#include "fleet/facts/run.h"
#include "github/api/read.h"

// How a run is read: its jobs, the annotations of those that did not succeed, then the ends of their logs.
// Watching, explaining and filling in differ only in which of these they want, and how soon.
namespace runnerwatch::github {

// A read, and where it goes.
using Wants = std::map<Read, Query>;

// For the run, its jobs or one of them, and a job's annotations or the end of its log.
Query query_of_run(const Read& read, const std::string& repo, const fleet::Run& run, bool of_every_attempt = true);

// The annotations and logs that its jobs await.
std::vector<Read> reads_of_failures(const fleet::Run& run);

// What is known of the job once such a read has ended. The listing is null if it failed.
judge::Clues clues_after(const Read& read, const Listing* listing, const fleet::Run& run, const fleet::Policy& policy);
// The same, for a run that is not the fleet's, and so is written here.
judge::Clues& take_clues(fleet::Run& run, const Read& read, const Listing* listing, const fleet::Policy& policy);

// Empty unless it is of annotations.
std::optional<fleet::VersionWarning> version_warning_in(const Read& read, const Listing* listing);

// As it is outside the fleet: on GitHub's clock, and linked to no runner.
fleet::Job job_from(const fleet::JobReport& report, fleet::Id repo);

}  // namespace runnerwatch::github
