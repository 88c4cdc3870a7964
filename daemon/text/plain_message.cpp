#include <fmt/format.h>

#include "text/chat_message.h"

namespace runnerwatch::text {
namespace {

using Lines = std::vector<std::string>;

std::string heading_of(const alert::Delivery& delivery) {
  const alert::Incident& incident = delivery.incident;
  const alert::WordedFinding& finding = incident.finding;
  if (incident.ending) return fmt::format("{}: {}", name_of(incident.ending->resolution), finding.title);
  if (delivery.event == alert::Event::firing) return fmt::format("{}: {}", name_of(finding.severity), finding.title);
  return fmt::format("{} ({}): {}", name_of(delivery.event), name_of(finding.severity), finding.title);
}

void add_bullets(Lines& lines, const Lines& items) {
  constexpr std::size_t shown = 6;
  for (std::size_t n = 0; n < std::min(items.size(), shown); ++n) lines.push_back("- " + items[n]);
  if (items.size() > shown) lines.push_back(fmt::format("- and {} more", items.size() - shown));
}

Lines lines_of_one(const alert::Delivery& delivery) {
  const alert::Incident& incident = delivery.incident;
  const alert::WordedFinding& finding = incident.finding;
  const alert::StoryNotes story = delivery.story.value_or(alert::StoryNotes{});
  Lines lines{heading_of(delivery)};
  if (!incident.actions.text.empty()) lines.push_back("Actions: " + incident.actions.text);
  if (incident.ending) {
    lines.push_back(
        fmt::format("{} It lasted {}.", incident.ending->outcome, describe(incident.clear_since - finding.since)));
    if (!story.cost.empty()) lines.push_back("Cost: " + story.cost + ".");
    return lines;
  }
  if (delivery.event == alert::Event::updated && !story.news.text.empty()) lines.push_back(story.news.text);
  lines.push_back(finding.summary + ".");
  if (!story.reach.empty()) lines.push_back("Reach: " + story.reach + ".");
  if (!finding.impact.empty()) lines.push_back("Impact: " + finding.impact);
  add_bullets(lines, finding.evidence);
  add_bullets(lines, story.details);
  lines.push_back("Next step: " + finding.advice);
  return lines;
}

}  // namespace

Lines plain_message(const std::vector<alert::Delivery>& deliveries) {
  if (deliveries.size() == 1) return lines_of_one(deliveries.front());
  Lines lines{"a digest of " + count_of(deliveries.size(), "event")};
  for (const alert::Delivery& delivery : deliveries) lines.push_back("- " + heading_of(delivery));
  return lines;
}

}  // namespace runnerwatch::text
