#include "report/report.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "base/json_line.h"
#include "base/text.h"
#include "cli/ask_daemon.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;
using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t incidents_shown = 20;

std::string text_or_empty(const json::value& value) { return value.is_null() ? "" : printable(value.as_string()); }

std::string duration(const json::value& seconds) {
  return seconds.is_null() ? "-" : describe(seconds.to_number<std::int64_t>() * 1s);
}

std::string pool_lines(const json::array& pools, const Style& style) {
  if (pools.empty()) return "No runner or job has been recorded in that time.\n";
  Rows rows{{"SCOPE", "POOL", "JOBS", "MEDIAN WAIT", "95TH", "LONGEST", "BUSY", "LOST JOBS", "LOST HOURS", "EXTERNAL",
             "INCIDENTS"}};
  std::string sizing;
  for (const json::value& pool : pools) {
    const json::value& used = pool.at("utilisation");
    rows.push_back({text_or_empty(pool.at("scope")), text_or_empty(pool.at("name")), json::serialize(pool.at("jobs")),
                    duration(pool.at("median_wait_seconds")), duration(pool.at("p95_wait_seconds")),
                    duration(pool.at("longest_wait_seconds")),
                    used.is_null() ? "-" : fmt::format("{:.0f}%", 100 * used.to_number<double>()),
                    json::serialize(pool.at("lost_jobs")),
                    fmt::format("{:.1f}", pool.at("lost_hours").to_number<double>()),
                    json::serialize(pool.at("external_failures")), json::serialize(pool.at("incidents"))});
    if (!used.is_null())
      sizing += fmt::format("  {} in {}: {}\n", text_or_empty(pool.at("name")), text_or_empty(pool.at("scope")),
                            text_or_empty(pool.at("sizing").at("advice")));
  }
  return table(rows, style) + (sizing.empty() ? "" : "\n" + style.paint(Tone::heading, "Sizing") + "\n" + sizing);
}

std::string incident_lines(const json::array& incidents, const Style& style) {
  if (incidents.empty()) return "There was no incident.\n";
  Rows rows{{"SINCE", "LASTED", "END", "KIND", "SUMMARY"}};
  for (std::size_t n = 0; n < std::min(incidents.size(), incidents_shown); ++n) {
    const json::value& incident = incidents[n];
    rows.push_back({readable_time(*parse_iso_time(text_or_empty(incident.at("since")))),
                    duration(incident.at("seconds")),
                    incident.at("resolution").is_null() ? "open" : text_or_empty(incident.at("resolution")),
                    text_or_empty(incident.at("kind")), text_or_empty(incident.at("summary"))});
  }
  const std::size_t more = incidents.size() - (rows.size() - 1);
  return table(rows, style) + (more > 0 ? fmt::format("and {} more; --json lists them all\n", more) : "");
}

}  // namespace

int report(const config::Config& config, const std::string& since, bool as_json) {
  const auto span = parse_duration(since);
  if (!span || *span <= 0s)
    return fail(EX_USAGE, fmt::format("--since: \"{}\" is not a duration; write 7d or 12h", since));
  Progress progress;
  int pages = 0;
  const json::object made = report::compile(*span, [&](const std::string& path) {
    progress.show(fmt::format("Reading the history: page {}", ++pages));
    return ask_daemon(config, "GET", path);
  });
  progress.clear();
  if (as_json) {
    fmt::print("{}", json_line(made));
    return 0;
  }
  const Style style = Style::of_stdout();
  fmt::print("The last {}, of which runners were watched for {}.\n\n{}\n{}", describe(*span),
             duration(made.at("observed_seconds")), pool_lines(made.at("pools").as_array(), style),
             incident_lines(made.at("incidents").as_array(), style));
  return 0;
}

}  // namespace runnerwatch::cli
