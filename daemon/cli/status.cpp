#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"
#include "cli/screens.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

constexpr std::size_t most_lines = 8;

// A severity, or the headline's tone.
Tone tone_of(const std::string& word) {
  if (word == "good") return Tone::good;
  if (word == "info") return Tone::heading;
  return word == "warning" ? Tone::warning : Tone::bad;
}

// In a repository that can't be read.
bool may_hide_jobs(const json::value& source) {
  const auto hides_something = [](const json::value& part) { return part.at("hides_something") == true; };
  return source.at("source") == "jobs" && std::ranges::any_of(source.at("unread").as_array(), hides_something);
}

std::string incident_lines(const json::value& incident, const Style& style) {
  const std::string severity = cell(incident, "severity");
  if (incident.at("state") == "clearing")
    return fmt::format("\nrecovering {} in {} {}\n  When last seen: {}.\n", cell(incident, "kind"),
                       cell(incident, "scope"), style.paint(Tone::faint, cell(incident, "id")),
                       cell(incident, "summary"));
  std::string lines =
      fmt::format("\n{} {} in {}{} {}\n  {}.\n  {}\n", style.paint(tone_of(severity), severity), cell(incident, "kind"),
                  cell(incident, "scope"), incident.at("silenced").as_bool() ? " (silenced)" : "",
                  style.paint(Tone::faint, cell(incident, "id")), cell(incident, "summary"), cell(incident, "impact"));
  const json::array& evidence = incident.at("evidence").as_array();
  for (std::size_t i = 0; i < std::min(evidence.size(), most_lines); ++i)
    lines += "  - " + printable(evidence[i].as_string()) + "\n";
  if (evidence.size() > most_lines) lines += fmt::format("  - and {} more\n", evidence.size() - most_lines);
  if (!incident.at("caused_by").is_null()) lines += "  Caused by " + cell(incident, "caused_by") + "\n";
  if (!incident.at("owner").is_null()) lines += "  Owner: " + cell(incident, "owner") + "\n";
  if (!incident.at("acknowledged_by").is_null())
    lines += "  Acknowledged by " + cell(incident, "acknowledged_by") + "\n";
  if (!incident.at("actions_taken").is_null()) lines += "  Actions: " + cell(incident, "actions_taken") + "\n";
  lines += "  Next step: " + cell(incident, "advice") + "\n";
  for (const json::value& link : incident.at("links").as_array()) {
    lines += "  " + style.paint(Tone::faint, cell(link, "title") + ": " + cell(link, "url")) + "\n";
  }
  return lines;
}

std::string kind_of(const json::value& pool) {
  const bool ephemeral = pool.at("ephemeral").as_bool();
  if (pool.at("inferred") == true) return ephemeral ? "ephemeral (inferred)" : "mixed (inferred)";
  return ephemeral ? "ephemeral" : "static";
}

std::string pool_table(const json::array& pools, const Style& style) {
  Rows rows{{"SCOPE", "POOL", "KIND", "IDLE", "BUSY", "OFFLINE", "VERSIONS"}};
  for (const json::value& pool : pools) {
    std::vector<std::string> versions;
    for (const auto& [version, count] : pool.at("versions").as_object()) {
      versions.push_back(fmt::format("{} ({})", std::string_view(version), count.to_number<std::int64_t>()));
    }
    rows.push_back({cell(pool, "scope"), cell(pool, "title"), kind_of(pool), cell(pool, "idle"), cell(pool, "busy"),
                    cell(pool, "offline"), join(versions, ", ")});
  }
  return table(rows, style);
}

std::string queue_table(const json::array& queues, const Style& style) {
  Rows rows{{"SCOPE", "QUEUE", "JOBS", "OLDEST WAIT"}};
  for (const json::value& queue : queues) {
    rows.push_back({cell(queue, "scope"), cell(queue, "runs_on"), cell(queue, "jobs"),
                    seconds_cell(queue, "oldest_wait_seconds")});
  }
  return table(rows, style);
}

std::string gaps(const json::array& sources, const Style& style) {
  std::vector<std::string> lines;
  for (const json::value& source : sources) {
    const auto add = [&](const std::string& owner, const json::value& part) {
      lines.push_back(fmt::format("  {} of {}: {}\n", cell(source, "source"), owner, cell(part, "error")));
    };
    if (!source.at("error").is_null()) add(cell(source, "scope"), source);
    for (const json::value& part : source.at("unread").as_array()) add(cell(part, "name"), part);
  }
  if (lines.empty()) return "";
  if (lines.size() > most_lines) {
    const std::size_t more = lines.size() - most_lines;
    lines.resize(most_lines);
    lines.push_back(fmt::format("  and {} more; --json lists them all\n", more));
  }
  return "\n" + style.paint(Tone::warning, "Not read:") + "\n" + join(lines, "");
}

// How old a daemon's data is.
std::string freshness(const json::object& status, const Style& style) {
  Rows rows{{"SCOPE", "SOURCE", "LAST READ", ""}};
  for (const json::value& source : status.at("sources").as_array()) {
    std::string remark =
        number_at(source, "late_seconds") >= 60 ? "late by " + seconds_cell(source, "late_seconds") : "";
    if (const json::value* matched = source.as_object().if_contains("matched_runners"); matched && !matched->is_null())
      remark = fmt::format("knows {} of {} runners", cell(source, "matched_runners"), cell(source, "runners"));
    if (!source.at("error").is_null()) remark = "failing";
    rows.push_back({cell(source, "scope"), cell(source, "source"),
                    source.at("age_seconds").is_null() ? "not yet" : seconds_cell(source, "age_seconds") + " ago",
                    remark});
  }
  return "\n" + table(rows, style);
}

}  // namespace

std::string overview(const json::object& status, const Style& style) {
  const bool is_blind = status.at("can_see") == false;
  const json::array& incidents = status.at("incidents").as_array();
  const json::array& pools = status.at("pools").as_array();
  const json::array& queues = status.at("queues").as_array();
  std::string page = style.paint(tone_of(cell(status, "tone")), cell(status, "headline") + ".") + "\n";
  for (const json::value& problem : status.at("problems").as_array()) page += printable(problem.as_string()) + "\n";
  for (const json::value& incident : incidents) page += incident_lines(incident, style);
  if (!pools.empty()) page += "\n" + pool_table(pools, style);
  if (pools.empty() && !is_blind) page += "\nThe lists that were read hold no self-hosted runner.\n";
  for (const json::value& drain : status.at("drained").as_array())
    page += fmt::format("{} is out of service since {}: {}\n", cell(drain, "runner"), time_cell(drain, "since"),
                        cell(drain, "reason"));
  if (!queues.empty()) page += "\n" + queue_table(queues, style);
  if (queues.empty() && !is_blind && std::ranges::none_of(status.at("sources").as_array(), may_hide_jobs))
    page += "\nNo job is waiting.\n";
  return page + gaps(status.at("sources").as_array(), style);
}

int status(const Arguments& arguments) {
  const json::object answer = ask_daemon(arguments.locate_daemon(), "GET", "/api/v1/status");
  if (arguments.as_json) return print_json(answer);
  const Style style = Style::of_stdout();
  fmt::print("{}{}", overview(answer, style), freshness(answer, style));
  return 0;
}

}  // namespace runnerwatch::cli
