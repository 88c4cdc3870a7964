#pragma once

#include "core/archive.h"
#include "core/monitor.h"

// Which jobs were lost, and whether their runs are still worth running again.
namespace runnerwatch::core {

// A question, with all that the history's thread needs of the present to answer it.
struct LostJobsQuery {
  static constexpr std::size_t most_jobs = 20'000;

  // Of one incident, or of some stories; with neither, all that were lost `since`.
  LostJobsQuery(const Monitor& monitor, std::string incident, std::string stories, Time since, Time at);

  IncidentQuery incidents;
  Time from;
  Time now;
  std::vector<std::string> repos;  // Globs.
  std::vector<alert::Incident> open;
  std::set<fleet::Id> unsettled;  // Jobs that are running, or whose cause is still to be read.
  fleet::Fleet fleet;             // For blaming.

  bool is_by_incident() const { return incidents.kind.empty(); }
};

struct LostJobs : Archive::Failures {
  std::size_t unsettled = 0;  // Interrupted, and may yet be lost.
  std::size_t unjudged = 0;   // They failed, and their cause wasn't read.
};

// Empty if it names an incident or story that is unknown.
std::optional<LostJobs> find_lost_jobs(const LostJobsQuery& query, const Archive& archive);

// Empty if nothing speaks against running it again.
std::string_view objection_on_record(const RunStatus* run, const fleet::JobRecord& last_lost, Time now);

}  // namespace runnerwatch::core
