#pragma once

#include "core/history.h"

namespace runnerwatch::core {

// A page of the stored history: the rows of one table since a time, in order of time.
struct HistoryQuery {
  enum class Table { jobs, usage, incidents };

  Table table = Table::jobs;
  Time since;
  std::optional<std::pair<Time, std::int64_t>> after;  // The last row of the page before.
  bool newest_first = false;
  std::size_t limit = 0;
  std::multimap<std::string, std::string> filters;  // Those that the table doesn't have are an error.
};

// All that is given must hold.
struct IncidentQuery {
  Time ended_after = long_ago;
  std::string id;
  std::string stories;  // With commas between them.
  std::string kind;

  bool takes(const alert::Incident& open) const {
    return (id.empty() || id == open.id) && (stories.empty() || holds(split(stories, ','), open.story)) &&
           (kind.empty() || kind == open.finding.key.kind);
  }
};

// What has become of a run.
struct RunStatus {
  int attempt = 1;
  bool completed = false;
  std::optional<bool> from_fork;
  fleet::Id overtaken_by = 0;  // A newer run of its workflow and branch.
  Time created;
};

// Reads the stored history, on any thread. Each throws std::runtime_error if it can't, and
// std::invalid_argument for a bad query.
class Archive {
 public:
  virtual ~Archive() = default;

  // {"rows": […], "next": "AT-ROW"}, where `next` is null on the last page.
  virtual boost::json::object page(const HistoryQuery& query) const = 0;
  virtual std::vector<alert::Incident> incidents(const IncidentQuery& query) const = 0;
  // The latest lines about the incident, with the messages about its story.
  virtual std::vector<TimelineEntry> timeline(const alert::Incident& incident) const = 0;

  // With `each_job`, its waits are exact if there are few enough jobs to read in a moment.
  virtual report::Period period(Time from, Time to, bool each_job) const = 0;
  // Only what it says of how whole the history is.
  virtual report::Period coverage(Time from, Time to) const = 0;
  // For how long the scope's runners were seen, by the starts of periods.
  virtual std::map<Time, Duration> observed(const std::string& scope, Time from, Time to) const = 0;
  // Those that ended, and overlap that time.
  virtual std::vector<report::IncidentLine> incident_lines(Time from, Time to) const = 0;
  virtual std::map<Time, History::Usage> usage(const fleet::ScopedName& pool, Time from, Time to) const = 0;

  struct Failures {
    std::vector<fleet::JobRecord> jobs;   // The latest first.
    std::map<fleet::Id, RunStatus> runs;  // Those of theirs that are on record.
  };
  // Of the jobs that ended without success in that time, `most` that are `wanted`.
  virtual Failures failures(Time from, Time to, const std::function<bool(const fleet::JobRecord&)>& wanted,
                            std::size_t most) const = 0;
};

}  // namespace runnerwatch::core
