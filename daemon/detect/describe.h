#pragma once

#include <string>
#include <vector>

#include "detect/finding.h"
#include "fleet/facts/survey.h"

// Pieces that several detectors put into their findings.
namespace runnerwatch::detect {

// A pool's or queue's name, short enough to leave room for the rest of a sentence.
std::string short_name(const std::string& name);

// Its title, shortened likewise.
std::string pool_in_words(const fleet::Fleet& fleet, const fleet::ScopedName& pool);
std::string pool_in_words(const Finding& finding);

// " in gpu: gpu-1 and gpu-2", or ": gpu-1" where the pool is called after that runner.
std::string place_and_runners(const Finding& finding, std::size_t shown = 5);

// "a, b and 2 more"
std::string pools_in_words(const fleet::Fleet& fleet, const std::string& scope, std::vector<std::string> pools);

// GitHub's page for the runners of an organisation or repository.
Link runners_link(const fleet::Fleet& fleet, const std::string& owner);

// A warning about one pool, with its title, a link to its runners, and no runners yet.
Finding pool_finding(const fleet::Survey& survey, std::string_view kind, const fleet::ScopedName& pool,
                     std::string_view what);

RunnerRef ref_to(const fleet::RunnerView& view);
RunnerRef ref_to_runner_of(const fleet::Fleet& fleet, const fleet::Job& job);
JobRef ref_to(const fleet::Fleet& fleet, const fleet::Job& job);

// Adds a runner and what is wrong with it; the finding dates from the earliest.
void name_runner(Finding& finding, RunnerRef runner, Time since, std::string_view evidence);

// Adds the jobs, and links to the first under this title.
void name_jobs(Finding& finding, const fleet::Fleet& fleet, const std::vector<const fleet::Job*>& jobs,
               const std::string& link_title);

// Adds the queue's jobs to what the finding holds up.
void count_waiting(Finding& finding, const fleet::Fleet& fleet, const fleet::QueueView& queue);

// `"build" in acme/app`
std::string job_and_repo(const fleet::Fleet& fleet, const fleet::Job& job);

// Those of the finding's runners that are still registered.
std::vector<const fleet::RunnerView*> still_registered(const fleet::Survey& survey, const Finding& finding);

// Such a runner is no evidence either way.
bool any_has_unknown_status(const std::vector<const fleet::RunnerView*>& runners);

// For runners that are no longer offline: they came back, were removed, or have turned out to be ephemeral.
Ending ending_for_offline_runners(const fleet::Survey& survey, const Finding& last);

}  // namespace runnerwatch::detect
