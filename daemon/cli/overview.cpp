#include "cli/overview.h"

#include <map>

#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "base/time.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;
using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t most_lines = 8;

std::string text(const json::value& value) { return printable(value.as_string()); }

std::string number(const json::value& value) { return std::to_string(value.to_number<std::int64_t>()); }

Tone tone_of(const std::string& severity) {
  if (severity == "info") return Tone::heading;
  return severity == "critical" ? Tone::bad : Tone::warning;
}

// What ails the daemon itself.
std::vector<std::string> ailments(const json::object& status) {
  std::vector<std::string> found;
  const auto note = [&](const std::string& subject, const json::value& problem) {
    if (!problem.is_null()) found.push_back(subject + ": " + text(problem) + "\n");
  };
  for (const json::value& receiver : status.at("receivers").as_array())
    note("Can't reach " + text(receiver.at("name")), receiver.at("error"));
  const json::value& daemon = status.at("daemon");
  note("Can't store the state", daemon.at("store_error"));
  note("A damaged state was set aside", daemon.at("damaged_state"));
  note("The last reload was refused", daemon.at("reload_error"));
  note("Can't ping heartbeat_url", daemon.at("heartbeat_error"));
  if (const json::value* error = daemon.as_object().if_contains("status_page_error"))
    note("Can't read status_url", *error);
  return found;
}

// With many repositories it takes minutes, and nothing has failed.
std::string first_reading(const json::array& sources) {
  std::vector<std::string> unfinished;
  for (const json::value& source : sources) {
    const json::value* read_once = source.as_object().if_contains("read_once");
    const bool essential = source.at("source") == "runners" || source.at("source") == "jobs";
    if (essential && read_once && *read_once == false && source.at("error").is_null())
      unfinished.push_back(fmt::format("the {} of {}", text(source.at("source")), text(source.at("scope"))));
  }
  return unfinished.empty() ? "" : fmt::format(" The first reading of {} is not over.", name_some(unfinished));
}

// Whether a part of that kind of source can't be read, and a fault could hide there.
bool has_gap(const json::object& status, std::string_view kind) {
  return std::ranges::any_of(status.at("sources").as_array(), [&](const json::value& source) {
    return text(source.at("source")) == kind &&
           std::ranges::any_of(source.at("unread").as_array(), [](const json::value& part) {
             const json::value* hides = part.as_object().if_contains("hides_something");
             return hides && *hides == true;
           });
  });
}

std::string verdict(const json::object& status, bool is_blind, const Style& style) {
  if (is_blind) {
    return style.paint(Tone::bad, "Could not see the whole fleet.") + first_reading(status.at("sources").as_array()) +
           "\n";
  }
  std::map<std::string, std::size_t> counts;
  for (const json::value& incident : status.at("incidents").as_array()) ++counts[text(incident.at("severity"))];
  std::vector<std::string> parts;
  if (counts["critical"] > 0) parts.push_back(count_of(counts["critical"], "critical incident"));
  if (counts["warning"] > 0) parts.push_back(count_of(counts["warning"], "warning"));
  if (parts.empty() && (has_gap(status, "runners") || has_gap(status, "jobs")))
    return style.paint(Tone::warning, "No incident, but a part of the fleet can't be read.") + "\n";
  if (parts.empty() && !ailments(status).empty())
    return style.paint(Tone::warning, "No incident, but runnerwatch needs attention.") + "\n";
  if (parts.empty()) return style.paint(Tone::good, "Nothing is wrong.") + "\n";
  return style.paint(counts["critical"] > 0 ? Tone::bad : Tone::warning, name_some(parts) + ".") + "\n";
}

std::string incident_lines(const json::value& incident, const Style& style) {
  const std::string severity = text(incident.at("severity"));
  std::string lines =
      fmt::format("\n{} {} in {}{}\n  {}.\n  {}\n", style.paint(tone_of(severity), severity), text(incident.at("kind")),
                  text(incident.at("scope")), incident.at("silenced").as_bool() ? " (silenced)" : "",
                  text(incident.at("summary")), text(incident.at("impact")));
  const json::array& evidence = incident.at("evidence").as_array();
  for (std::size_t i = 0; i < std::min(evidence.size(), most_lines); ++i) lines += "  - " + text(evidence[i]) + "\n";
  if (evidence.size() > most_lines) lines += fmt::format("  - and {} more\n", evidence.size() - most_lines);
  lines += "  Next step: " + text(incident.at("advice")) + "\n";
  for (const json::value& link : incident.at("links").as_array()) {
    lines += "  " + style.paint(Tone::faint, text(link.at("title")) + ": " + text(link.at("url"))) + "\n";
  }
  return lines;
}

std::string kind_of(const json::value& pool) {
  const bool ephemeral = pool.at("ephemeral").as_bool();
  // The daemon may be of an older release.
  const json::value* inferred = pool.as_object().if_contains("inferred");
  if (inferred && *inferred == true) return ephemeral ? "ephemeral (inferred)" : "mixed (inferred)";
  return ephemeral ? "ephemeral" : "static";
}

std::string pool_table(const json::array& pools, const Style& style) {
  Rows rows{{"SCOPE", "POOL", "KIND", "IDLE", "BUSY", "OFFLINE", "VERSIONS"}};
  for (const json::value& pool : pools) {
    std::vector<std::string> versions;
    for (const auto& [version, count] : pool.at("versions").as_object()) {
      versions.push_back(fmt::format("{} ({})", std::string_view(version), number(count)));
    }
    rows.push_back({text(pool.at("scope")), text(pool.at("title")), kind_of(pool), number(pool.at("idle")),
                    number(pool.at("busy")), number(pool.at("offline")), join(versions, ", ")});
  }
  return table(rows, style);
}

std::string queue_table(const json::array& queues, const Style& style) {
  Rows rows{{"SCOPE", "QUEUE", "JOBS", "OLDEST WAIT"}};
  for (const json::value& queue : queues) {
    const std::chrono::seconds wait{queue.at("oldest_wait_seconds").to_number<std::int64_t>()};
    rows.push_back({text(queue.at("scope")), text(queue.at("runs_on")), number(queue.at("jobs")), describe(wait)});
  }
  return table(rows, style);
}

std::string gaps(const json::array& sources, const Style& style) {
  std::vector<std::string> lines;
  for (const json::value& source : sources) {
    const auto add = [&](const json::value& owner, const json::value& part) {
      lines.push_back(fmt::format("  {} of {}: {}\n", text(source.at("source")), text(owner), text(part.at("error"))));
    };
    if (!source.at("error").is_null()) add(source.at("scope"), source);
    for (const json::value& part : source.at("unread").as_array()) add(part.at("name"), part);
  }
  if (lines.empty()) return "";
  if (lines.size() > most_lines) {
    const std::size_t more = lines.size() - most_lines;
    lines.resize(most_lines);
    lines.push_back(fmt::format("  and {} more; --json lists them all\n", more));
  }
  return "\n" + style.paint(Tone::warning, "Not read:") + "\n" + join(lines, "");
}

}  // namespace

std::string overview(const json::object& status, bool is_blind, const Style& style) {
  const json::array& incidents = status.at("incidents").as_array();
  const json::array& pools = status.at("pools").as_array();
  const json::array& queues = status.at("queues").as_array();
  std::string page = verdict(status, is_blind, style) + join(ailments(status), "");
  for (const json::value& incident : incidents) page += incident_lines(incident, style);
  if (!pools.empty()) page += "\n" + pool_table(pools, style);
  if (pools.empty() && !is_blind) page += "\nThe lists that were read hold no self-hosted runner.\n";
  if (!queues.empty()) page += "\n" + queue_table(queues, style);
  if (queues.empty() && !is_blind && !has_gap(status, "jobs")) page += "\nNo job is waiting.\n";
  return page + gaps(status.at("sources").as_array(), style);
}

std::string freshness(const json::object& status, const Style& style) {
  const auto duration = [](const json::value& seconds) { return describe(seconds.to_number<std::int64_t>() * 1s); };
  Rows rows{{"SCOPE", "SOURCE", "LAST READ", ""}};
  for (const json::value& source : status.at("sources").as_array()) {
    const json::value& age = source.at("age_seconds");
    const bool late = source.at("late_seconds").to_number<std::int64_t>() >= 60;
    std::string remark = late ? "late by " + duration(source.at("late_seconds")) : "";
    if (const json::value* matched = source.as_object().if_contains("matched_runners"); matched && !matched->is_null())
      remark = fmt::format("knows {} of {} runners", number(*matched), number(source.at("runners")));
    if (!source.at("error").is_null()) remark = "failing";
    rows.push_back({text(source.at("scope")), text(source.at("source")),
                    age.is_null() ? "not yet" : duration(age) + " ago", remark});
  }
  return "\n" + table(rows, style);
}

}  // namespace runnerwatch::cli
