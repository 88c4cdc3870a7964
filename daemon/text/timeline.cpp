#include "text/timeline.h"

namespace runnerwatch::text {

std::string timeline_line(std::string_view kind, const alert::Incident& incident) {
  const alert::WordedFinding& finding = incident.finding;
  if (kind == "opened") return fmt::format("As {}: {}", name_of(finding.severity), finding.summary);
  if (kind == "severity") return fmt::format("Now {}: {}", name_of(finding.severity), finding.summary);
  if (kind == "clearing") return "The fault is no longer seen";
  if (kind == "silenced") return "Its messages are held back";
  if (kind == "unsilenced") return "Its silence has ended";
  if (kind == "acknowledged") return "By " + incident.acknowledged->by;
  return kind == "ended" ? incident.ending->outcome : finding.summary;
}

}  // namespace runnerwatch::text
