#include "report/report.h"

#include <boost/json/serialize.hpp>
#include <sysexits.h>

#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"
#include "cli/csv.h"
#include "text/headlines.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

using Cells = std::vector<std::string>;

template <typename CellsOf>
std::string first_rows(const json::array& all, Cells headings, std::size_t most, const Style& style, CellsOf cells) {
  if (all.empty()) return "";
  Rows rows{std::move(headings)};
  for (std::size_t n = 0; n < std::min(all.size(), most); ++n) rows.push_back(cells(all[n]));
  return table(rows, style) +
         (all.size() > most ? fmt::format("and {} more; --json lists them all\n", all.size() - most) : "");
}

std::string wait_table(const json::array& pools, const Style& style) {
  return first_rows(pools,
                    {"SCOPE", "POOL", "JOBS", "MEDIAN WAIT", "95TH", "LONGEST", "BUSY", "LOST JOBS", "LOST HOURS",
                     "EXTERNAL", "INCIDENTS"},
                    pools.size(), style, [](const json::value& pool) {
                      const json::value& used = pool.at("utilisation");
                      return Cells{cell(pool, "scope"),
                                   cell(pool, "title"),
                                   cell(pool, "jobs"),
                                   seconds_cell(pool, "median_wait_seconds"),
                                   seconds_cell(pool, "p95_wait_seconds"),
                                   seconds_cell(pool, "longest_wait_seconds"),
                                   used.is_null() ? "-" : fmt::format("{:.0f}%", 100 * used.to_number<double>()),
                                   cell(pool, "lost_jobs"),
                                   decimal_cell(pool, "lost_hours"),
                                   cell(pool, "external_failures"),
                                   cell(pool, "incidents")};
                    });
}

std::string service_table(const json::array& pools, bool is_comparable, const Style& style) {
  return first_rows(
      pools, {"SCOPE", "POOL", "AVAILABLE", "BEFORE", "STARTED IN TIME", "BEFORE", "RUNNER-HOURS", "BEFORE", "COST"},
      pools.size(), style, [&](const json::value& pool) {
        const json::value& before = pool.at("before");
        return Cells{cell(pool, "scope"),
                     cell(pool, "title"),
                     share_cell(pool, "availability"),
                     share_cell(before, "availability"),
                     share_cell(pool, "started_in_time"),
                     share_cell(before, "started_in_time"),
                     decimal_cell(pool, "runner_hours"),
                     is_comparable ? decimal_cell(before, "runner_hours") : "-",
                     decimal_cell(pool, "cost", 2)};
      });
}

// Pools that share queues are sized together.
std::string sizing_lines(const json::array& pools) {
  std::map<std::pair<std::string, std::string>, std::vector<const json::value*>> sets;
  for (const json::value& pool : pools)
    sets[{cell(pool, "scope"), json::serialize(pool.at("sizing").at("pools"))}].push_back(&pool);
  std::string lines;
  for (const auto& [key, set] : sets) {
    const auto titles = list_of(set, [](const json::value* pool) { return cell(*pool, "title"); });
    const json::value& sizing = set.front()->at("sizing");
    lines += fmt::format("  {} in {}: {}\n", name_some(titles, 6), key.first, cell(sizing, "advice"));
    for (const std::string& detail : texts_at(sizing, "details")) lines += "    " + printable(detail) + "\n";
  }
  return lines;
}

std::string loss_table(const json::array& losses, const Style& style) {
  return first_rows(losses, {"CAUSE", "RUNNER-HOURS", "JOBS"}, losses.size(), style, [](const json::value& loss) {
    return Cells{cell(loss, "cause"), decimal_cell(loss, "runner_hours"), cell(loss, "jobs")};
  });
}

std::string failing_table(const json::array& runners, const Style& style) {
  return first_rows(runners, {"RUNNER", "SCOPE", "POOL", "FAILED", "OF JOBS", "SHARE", "IN ITS POOL"}, 5, style,
                    [](const json::value& runner) {
                      return Cells{cell(runner, "name"),
                                   cell(runner, "scope"),
                                   cell(runner, "pool_title"),
                                   cell(runner, "failed"),
                                   cell(runner, "jobs"),
                                   share_cell(runner, "share"),
                                   share_cell(runner, "share_in_pool")};
                    });
}

std::string dead_table(const json::array& runners, const Style& style) {
  return first_rows(runners, {"RUNNER", "SCOPE", "POOL", "OFFLINE SINCE"}, 10, style, [](const json::value& runner) {
    return Cells{cell(runner, "name"), cell(runner, "scope"), cell(runner, "pool_title"),
                 time_cell(runner, "offline_since") + (runner.at("ever_seen_online") == true ? "" : " or earlier")};
  });
}

std::string incident_table(json::array incidents, const Style& style) {
  const auto usual = std::ranges::remove_if(incidents, [](const json::value& incident) {
    return incident.at("kind") == "queue_starved" && incident.at("severity") == "info";
  });
  const std::string note = usual.empty() ? ""
                                         : fmt::format("A queue was only as full as usual {}; --json lists those.\n",
                                                       count_of(usual.size(), "time"));
  incidents.erase(usual.begin(), usual.end());
  if (incidents.empty()) return note.empty() ? "There was no incident.\n" : note;
  return first_rows(incidents, {"SINCE", "LASTED", "END", "KIND", "SUMMARY"}, 20, style,
                    [](const json::value& incident) {
                      return Cells{
                          time_cell(incident, "since"),
                          (incident.at("ended_unseen") == true ? "at least " : "") + seconds_cell(incident, "seconds"),
                          incident.at("resolution").is_null() ? "open" : cell(incident, "resolution"),
                          cell(incident, "kind"), cell(incident, "summary")};
                    }) +
         note;
}

std::string what_is_lacking(const json::value& gap) {
  if (gap.at("being_filled") == true) return "the jobs are still being filled in";
  if (gap.at("has_jobs") == false) return "nothing was watched, so jobs may be missing";
  const auto unread = gap.at("unread_runs").to_number<std::size_t>();
  if (gap.at("watched") == true)
    return fmt::format("the jobs of {} are left out, for lack of requests to read them", count_of(unread, "run"));
  return fmt::format("only the jobs are filled in{}, and not how busy or available the pools were",
                     unread > 0 ? fmt::format(", less {} that couldn't be read", count_of(unread, "run")) : "");
}

std::string total_line(const json::value& totals) {
  return fmt::format("In all: {} and {} runner-hours{}.\n\n",
                     count_of(totals.at("jobs").to_number<std::size_t>(), "job"), decimal_cell(totals, "runner_hours"),
                     totals.at("cost").is_null()
                         ? ""
                         : ", at a cost of " + decimal_cell(totals, "cost", 2) + " in the pools that have a price");
}

std::string rerun_line(const json::value& reruns) {
  if (reruns.at("jobs") == 0) return "";
  return fmt::format(
      "{} re-run{}, of which {} passed{}.\n", count_of(number_at(reruns, "jobs"), "lost job was", "lost jobs were"),
      reruns.at("only_since").is_null() ? "" : " since " + time_cell(reruns, "only_since"), cell(reruns, "passed"),
      reruns.at("undecided") == 0 ? "" : " and " + cell(reruns, "undecided") + " were not seen to end");
}

std::string gap_lines(const json::object& report) {
  constexpr std::size_t most = 5;
  const json::array& gaps = report.at("gaps").as_array();
  std::string lines = report.at("stored") == false
                          ? "The daemon can't store its history at present, so the latest jobs are missing.\n"
                          : "";
  for (std::size_t n = 0; n < std::min(gaps.size(), most); ++n) {
    std::vector<std::string> scopes;
    for (const std::string& scope : texts_at(gaps[n], "scopes")) scopes.push_back(printable(scope));
    lines += fmt::format("From {} to {} in {}, {}.\n", time_cell(gaps[n], "from"), time_cell(gaps[n], "to"),
                         name_some(scopes, 3), what_is_lacking(gaps[n]));
  }
  if (gaps.size() > most) lines += fmt::format("There are {} more gaps; --json lists them all.\n", gaps.size() - most);
  if (const std::size_t unjudged = number_at(report.at("totals"), "unjudged_jobs"); unjudged > 0)
    lines += fmt::format("Lost jobs leave out {} that did not succeed for a cause that wasn't read.\n", unjudged);
  if (const std::size_t earlier = report.at("before").at("gaps").as_array().size();
      earlier > 0 && !report.contains("rows"))
    lines += fmt::format("The period before has {}.\n", count_of(earlier, "gap"));
  return lines;
}

// Jobs, hours, cost and waits, for the first `most` rows.
std::string use_table(const json::array& rows, const std::string& by, std::size_t most, const Style& style) {
  const std::map<std::string, std::string> headings{{"pool", "POOL"}, {"repo", "REPOSITORY"}, {"workflow", "WORKFLOW"}};
  bool is_partly_priced = false;
  const std::string lines = first_rows(
      rows, {headings.at(by), "JOBS", "RUNNER-HOURS", "COST", "MEDIAN WAIT", "95TH", "LONGEST", "MEAN RUN", "FAILED"},
      most, style, [&](const json::value& row) {
        const bool lacks_a_price = !row.at("cost").is_null() && row.at("unpriced_hours").to_number<double>() > 0;
        is_partly_priced = is_partly_priced || lacks_a_price;
        return Cells{by == "pool" ? cell(row, "title") + " in " + cell(row, "scope") : cell(row, "name"),
                     cell(row, "jobs"),
                     decimal_cell(row, "runner_hours"),
                     decimal_cell(row, "cost", 2) + (lacks_a_price ? "+" : ""),
                     seconds_cell(row, "median_wait_seconds"),
                     seconds_cell(row, "p95_wait_seconds"),
                     seconds_cell(row, "longest_wait_seconds"),
                     seconds_cell(row, "mean_run_seconds"),
                     share_cell(row, "failure_rate")};
      });
  return lines + (is_partly_priced ? "+ leaves out hours in pools that have no cost_per_hour\n" : "");
}

std::string whole_report(const json::object& report, const Style& style) {
  const auto list = [&](const char* key) -> const json::array& { return report.at(key).as_array(); };
  const auto part = [&](const char* heading, const std::string& lines) {
    return lines.empty() ? "" : "\n" + style.paint(Tone::heading, heading) + "\n" + lines;
  };
  constexpr std::size_t few = 5;
  return (list("pools").empty() ? "No runner or job has been recorded in that time.\n"
                                : total_line(report.at("totals")) + wait_table(list("pools"), style)) +
         part("Beside the period before",
              service_table(list("pools"), report.at("before").at("is_comparable") == true, style)) +
         part("Sizing", sizing_lines(list("pools"))) +
         part("The busiest repositories", use_table(list("repos"), "repo", few, style)) +
         part("The busiest workflows", use_table(list("workflows"), "workflow", few, style)) +
         part("Runner-hours lost", loss_table(list("losses"), style)) +
         part("Re-runs", rerun_line(report.at("reruns"))) +
         part("The runners that fail most", failing_table(list("failing_runners"), style)) +
         part("Registered, but dead for days", dead_table(list("dead_runners"), style)) +
         part("Incidents", incident_table(list("incidents"), style));
}

}  // namespace

int report(const Arguments& arguments) {
  if (std::ranges::count(std::array{arguments.as_json, arguments.as_csv, arguments.as_summary}, true) > 1)
    return fail(EX_USAGE, "give only one of --json, --csv and --summary");
  const config::Config config = arguments.locate_daemon();
  const std::string& by = arguments.by;
  const auto span = parse_duration(arguments.since);
  if (!span || *span <= 0s)
    return fail(EX_USAGE, fmt::format("--since: \"{}\" is not a duration; write 7d or 12h", arguments.since));
  json::object made = ask_daemon(config, "GET", fmt::format("/api/v1/report?since={}ms", span->count()));
  if (by.empty() || by == "pool") {
    Progress progress;
    int pages = 0;
    report::make_pools_exact(made, *span, [&](const std::string& path) {
      progress.show(fmt::format("Reading the history: page {}", ++pages));
      return ask_daemon(config, "GET", path);
    });
    progress.clear();
  }
  if (!by.empty()) made.emplace("rows", json::value(made.at(by + "s")));
  if (arguments.as_json) return print_json(made);
  if (arguments.as_summary) {
    fmt::print("{}\n", join(text::headlines(made), "\n"));
    return 0;
  }
  if (arguments.as_csv) {
    fmt::print(stderr, "{}", gap_lines(made));
    fmt::print("{}", by.empty() ? csv_of(made, {"totals", "reruns", "pools", "repos", "workflows", "days", "losses",
                                                "failing_runners", "dead_runners", "outdated", "incidents", "gaps"})
                                : csv_of(made, {by + "s"}));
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
    const json::array& rows = made.at("rows").as_array();
    fmt::print("\n{}",
               rows.empty() ? "No job has been recorded in that time.\n" : use_table(rows, by, rows.size(), style));
  }
  return 0;
}

}  // namespace runnerwatch::cli
