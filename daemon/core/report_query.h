#pragma once

#include "core/archive.h"
#include "core/monitor.h"
#include "report/report.h"

namespace runnerwatch::core {

// A report, with all that the history's thread needs of the present to make it.
class ReportQuery {
 public:
  // It is set beside the period that began `span` before `from`.
  ReportQuery(const Monitor& monitor, Time from, Duration span, Duration keep_history, bool is_stored, Time now);

  boost::json::object answer(const Archive& archive, bool lists_incidents) const;

 private:
  Time from_;
  Duration span_;
  report::CurrentFleet current_;
  std::vector<report::IncidentLine> open_;
  boost::json::object of_the_present_;
};

std::vector<report::IncidentLine> open_incident_lines(const Monitor& monitor, Time now);

}  // namespace runnerwatch::core
