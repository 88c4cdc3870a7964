#pragma once

#include <set>

#include "actions/decide/memory.h"
#include "actions/decide/options.h"
#include "alert/incidents/incident.h"
#include "alert/incidents/route.h"
#include "fleet/observe/observer.h"

// Decides what is to be done on GitHub, and does none of it.
namespace runnerwatch::actions {

struct Scene {
  const fleet::Overview& overview;
  const alert::Incidents& incidents;
  const Options& options;
  const alert::Timing& timing;
  Memory& memory;
  fleet::Observer& observer;
  const fleet::Fleet& fleet = overview.fleet;
  Time now = overview.now;

  // Null unless it is open and still seen.
  const alert::Incident* active(std::string_view kind, const fleet::ScopedName& subject) const;
  // Why nothing may be done unasked just now; empty if it may.
  std::string reason_to_wait() const;
};

void review_reruns(const Scene& scene);
void review_comments(const Scene& scene);
void review_drains(const Scene& scene);

// Empty if nothing in the run itself speaks against running it again.
std::string objection_to(const fleet::RunReport& run, const Options::Rerun& options);
bool overtakes(const fleet::RunReport& newer, const fleet::RunReport& run);
JobNote::Rerun rerun_of(const Memory& memory, fleet::Id run, fleet::Id job);

// As "box-2" or "acme/app/box-2", in any case.
bool is_named(const std::string& list, const std::string& runner, const std::string& asked);
// In service or not.
std::vector<const fleet::RunnerView*> runners_named(const fleet::Overview& overview, const std::string& name);

// Each of these adds an intent to the ledger.
Action& ask_for_rerun(const Scene& scene, fleet::Id run, const std::string& by);
Action& ask_for_drain(const Scene& scene, const fleet::RunnerView& view, fleet::OutOfService drain);
Action& ask_for_return(const Scene& scene, const std::string& runner, const std::string& by, const std::string& reason);
std::vector<const Action*> ask_for_pruning(const Scene& scene, Duration after, const std::string& by);

// What has been done in one story.
struct StoryActions {
  std::size_t rerun_jobs = 0;
  std::size_t waiting_jobs = 0;
  std::size_t dry_run_jobs = 0;
  std::size_t refused_jobs = 0;
  std::vector<std::string> drained;
  std::vector<std::string> not_drained;
  std::set<std::string> askers;
};

std::map<std::string, StoryActions> actions_by_story(const Memory& memory, const fleet::Fleet& fleet);

}  // namespace runnerwatch::actions
