#include <sysexits.h>

#include "base/json_line.h"
#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"
#include "cli/report_text.h"
#include "report/exact_waits.h"

namespace runnerwatch::cli {

int report(const config::Config& config, const std::string& since, const std::string& by, bool as_json) {
  const auto span = parse_duration(since);
  if (!span || *span <= 0s)
    return fail(EX_USAGE, fmt::format("--since: \"{}\" is not a duration; write 7d or 12h", since));
  boost::json::object made = ask_daemon(config, "GET", fmt::format("/api/v1/report?since={}ms", span->count()));
  if (by.empty() || by == "pool") {
    Progress progress;
    int pages = 0;
    report::make_pools_exact(made, *span, [&](const std::string& path) {
      progress.show(fmt::format("Reading the history: page {}", ++pages));
      return ask_daemon(config, "GET", path);
    });
    progress.clear();
  }
  if (!by.empty()) made.emplace("rows", boost::json::value(made.at(by + "s")));
  if (as_json) {
    fmt::print("{}", json_line(made));
    return 0;
  }
  const Style style = Style::of_stdout();
  fmt::print("The last {}, of which runners were watched for {}.\n{}", describe(*span),
             seconds_cell(made, "observed_seconds"), gap_lines(made));
  if (made.at("waits_are_estimated") == true)
    fmt::print("With so many jobs, the percentiles of repositories and workflows are estimates.\n");
  if (by.empty()) {
    fmt::print("\n{}", whole_report(made, style));
  } else {
    const boost::json::array& rows = made.at("rows").as_array();
    fmt::print("\n{}",
               rows.empty() ? "No job has been recorded in that time.\n" : use_table(rows, by, rows.size(), style));
  }
  return 0;
}

}  // namespace runnerwatch::cli
