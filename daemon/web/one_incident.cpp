#include <fmt/format.h>

#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

json::array timeline_json(const alert::Incident& incident, std::vector<core::TimelineEntry> lines) {
  std::erase_if(lines, [&](const core::TimelineEntry& line) {
    return line.incident != incident.id && (line.story.empty() || line.story != incident.story);
  });
  lines.push_back({incident.finding.since, incident.id, "", "began", "The first sign of it"});
  if (incident.resolved_at && std::ranges::count(lines, "ended", &core::TimelineEntry::kind) == 0)
    lines.push_back({*incident.resolved_at, incident.id, "", "ended", incident.ending->outcome});
  std::ranges::stable_sort(lines, {},
                           [](const core::TimelineEntry& line) { return std::pair(line.kind != "began", line.at); });
  json::array timeline;
  // A line can have been stored between the look at memory and that at the disk.
  std::set<core::TimelineEntry> shown;
  for (const core::TimelineEntry& line : lines) {
    if (!shown.insert(line).second) continue;
    timeline.push_back(
        json::object{{"at", iso_time(line.at)},
                     {"kind", line.kind},
                     {"text", line.text},
                     {"receiver", text_or_null(line.receiver)},
                     {"of_story", !line.story.empty() && (line.story != incident.id || line.incident != incident.id)}});
  }
  return timeline;
}

http::Response detailed(const alert::Incident& incident, std::vector<core::TimelineEntry> stored,
                        const std::vector<core::TimelineEntry>& unstored) {
  stored.insert(stored.end(), unstored.begin(), unstored.end());
  json::object document = shown_incident(incident, alert::longest_list);
  document["timeline"] = timeline_json(incident, std::move(stored));
  json::array& failed = document["failed_job_ids"].emplace_array();
  for (const detect::JobRef& job : incident.finding.jobs) {
    if (job.failed) failed.emplace_back(job.id);
  }
  return json_reply(200, document);
}

std::optional<alert::Incident> incident_in_memory(core::Monitor& monitor, const std::string& id) {
  for (const auto& [_, record] : monitor.book().memory().incidents) {
    if (record.id == id) return with_every_job(record);
  }
  const auto& ended = monitor.history().incidents;
  const auto found = std::ranges::find(ended, id, &alert::Incident::id);
  return found == ended.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

json::object shown_incident(const alert::Incident& incident, std::size_t longest) {
  json::object shown = to_json(incident, longest);
  shown["title"] = incident.finding.title;
  shown["clear_since"] = time_or_null(incident.clear_since);
  return shown;
}

http::Response one_incident(const http::Request& request, const Context& context) {
  const std::string id = lower(last_segment(request));
  const auto known = incident_in_memory(context.monitor, id);
  const auto& recent = context.monitor.history().timeline;
  const std::vector unstored(recent.begin(), recent.end());
  // An open one is shown whatever state the disk is in.
  if (known && (!context.history || !context.health.store_error.empty())) return detailed(*known, {}, unstored);
  const std::string absence = fmt::format("no incident {} is open or in the history, which is kept for {}",
                                          shorten(id, 40), describe(context.keep_history));
  if (id.empty()) return error_reply(404, "the incident's id must follow");
  return from_history(context, [=](const core::Archive& archive) {
    const auto found = known ? std::vector{*known} : archive.incidents({.id = id});
    return found.empty() ? error_reply(404, absence)
                         : detailed(found.front(), archive.timeline(found.front()), unstored);
  });
}

http::Response acknowledge(const http::Request& request, const Context& context) {
  const std::string id = lower(split(http::without_query(request.url), '/').rbegin()[1]);
  const alert::Incident* incident = context.monitor.acknowledge(id, context.user, context.now);
  if (!incident) return error_reply(404, fmt::format("no incident {} is open; it may have ended", shorten(id, 40)));
  return confirm(200,
                 {{"id", incident->id},
                  {"story", incident->story},
                  {"acknowledged_by", incident->acknowledged->by},
                  {"until", iso_time(incident->acknowledged->until())}},
                 context);
}

}  // namespace runnerwatch::web
