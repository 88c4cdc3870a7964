#include <sysexits.h>

#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

Tone tone_of_state(const json::value& runner) {
  if (runner.at("state") == "offline") return Tone::bad;
  return runner.at("state") == "unknown" || !runner.at("read_error").is_null() ? Tone::warning : Tone::good;
}

std::string registration_lines(const json::value& runner, const Style& style) {
  std::string lines = fmt::format(
      "{}: {} since {}\n  {} in {}, {}; version {}\n", style.paint(Tone::heading, cell(runner, "name")),
      style.paint(tone_of_state(runner), cell(runner, "state")), time_cell(runner, "since"), cell(runner, "pool_title"),
      cell(runner, "list"), runner.at("ephemeral") == true ? "ephemeral" : "static",
      runner.at("version").is_null() ? "unknown" : cell(runner, "version"));
  if (const json::value& drain = runner.at("drained"); !drain.is_null()) {
    lines +=
        fmt::format("  {} since {}{}, drained by {}: {}\n", style.paint(Tone::warning, "Out of service"),
                    time_cell(drain, "since"), drain.at("until").is_null() ? "" : " until " + time_cell(drain, "until"),
                    cell(drain, "by"), cell(drain, "reason"));
  }
  if (const json::value& job = runner.at("job"); !job.is_null())
    lines += fmt::format("  Job, as read at {}: {} in {}, {}\n", time_cell(runner, "job_seen_at"), cell(job, "name"),
                         cell(job, "repo"), cell(job, "url"));
  const std::string since_then =
      runner.at("read_error").is_null() ? "" : "; its list can't be read now: " + cell(runner, "read_error");
  return lines + fmt::format("  As listed at {}{}\n", time_cell(runner, "seen_at"), since_then);
}

std::string health_lines(const json::value& health, const Style& style) {
  if (health.is_null()) return "  Health: unknown, with under three jobs in the last week\n";
  const auto share = [](const json::value& row, const std::string& whose) {
    return row.at(whose + "jobs") == 0 ? "-" : cell(row, whose + "failed") + " of " + cell(row, whose + "jobs");
  };
  const bool is_unwell = health.at("state") == "failing" || health.at("state") == "slow";
  std::string lines =
      fmt::format("  Health: {}; in the last week it failed {} jobs, ",
                  is_unwell ? style.paint(Tone::bad, cell(health, "state")) : cell(health, "state"), share(health, ""));
  lines += health.at("peer_jobs") == 0 ? "and has no peers" : "its peers " + share(health, "peer_");
  if (!health.at("pace").is_null())
    lines += fmt::format("; over {}, it took {} times as long as they do",
                         count_of(number_at(health, "timed_jobs"), "pass", "passes"), decimal_cell(health, "pace"));
  Rows rows{{"REPOSITORY", "JOB", "FAILED", "PEERS FAILED", "TAKES", "PEERS TAKE"}};
  for (const json::value& kind : health.at("by_job").as_array())
    rows.push_back({cell(kind, "repo"), shorten(cell(kind, "name"), 60), share(kind, ""), share(kind, "peer_"),
                    seconds_cell(kind, "seconds"), seconds_cell(kind, "peer_seconds")});
  const std::size_t left = number_at(health, "kinds_of_job") - (rows.size() - 1);
  return fmt::format("{}\n\n{}{}", lines, table(rows, style),
                     left == 0 ? "" : fmt::format("And {} of job.\n", count_of(left, "more kind")));
}

std::string recent_job_lines(const json::array& jobs, const Style& style) {
  if (jobs.empty()) return "No job of it is on record.\n";
  Rows rows{{"ENDED", "RESULT", "CAUSE", "REPOSITORY", "RUN", "JOB"}};
  for (const json::value& job : jobs)
    rows.push_back({time_cell(job, "ended_ms"), cell(job, "conclusion"), cell(job, "cause"), cell(job, "repo"),
                    cell(job, "run_id"), shorten(cell(job, "name"), 60)});
  return table(rows, style);
}

std::string its_incident_lines(const json::object& answer, const Style& style) {
  Rows rows{{"SINCE", "END", "ID", "SUMMARY"}};
  for (const json::value& open : answer.at("incidents").as_array())
    rows.push_back({time_cell(open, "since"), open.at("state") == "active" ? "open" : cell(open, "state"),
                    cell(open, "id"), cell(open, "summary")});
  for (const json::value& past : answer.at("past_incidents").as_array())
    rows.push_back({time_cell(past, "since_ms"), cell(past, "resolution"), cell(past, "id"), cell(past, "summary")});
  return rows.size() == 1 ? "It has been in no incident.\n" : table(rows, style);
}

json::object gather_runner(const config::Config& config, std::string name) {
  json::object answer;
  json::value& listed = answer["runners"] =
      ask_daemon(config, "GET", "/api/v1/runners?name=" + http::encode_path(name)).at("runners");
  if (!listed.as_array().empty()) name = listed.at(0).at("name").as_string();
  answer["name"] = name;
  const auto history = [&](const char* table) -> json::value {
    try {
      return ask_daemon(config, "GET",
                        fmt::format("/api/v1/history/{}?since=3650d&order=newest&limit=10&runner={}", table,
                                    http::encode_path(name)))
          .at("rows");
    } catch (const Refusal& refusal) {
      complain(fmt::format("its past {} can't be shown: {}", table, refusal.what()));
      return json::array();
    }
  };
  answer["jobs"] = history("jobs");
  answer["past_incidents"] = history("incidents");
  answer["incidents"] =
      ask_daemon(config, "GET", "/api/v1/incidents?runner=" + http::encode_path(name)).at("incidents");
  return answer;
}

std::string like_names(const config::Config& config, const std::string& name) {
  const json::object found = ask_daemon(config, "GET", "/api/v1/runners?limit=5&q=" + http::encode_path(name));
  const auto names = list_of(found.at("runners").as_array(), [](const auto& runner) { return cell(runner, "name"); });
  return names.empty() ? "" : "; like it: " + name_some(names);
}

}  // namespace

int runner(const Arguments& arguments) {
  const config::Config config = arguments.locate_daemon();
  const std::string& name = arguments.operand;
  if (name.empty()) return fail(EX_USAGE, "the runner's name is empty");
  const json::object answer = gather_runner(config, name);
  const auto lacks = [&](const char* key) { return answer.at(key).as_array().empty(); };
  if (lacks("runners") && lacks("jobs") && lacks("incidents") && lacks("past_incidents"))
    return fail(
        1, fmt::format("no runner \"{}\" is listed or in the history{}", shorten(name, 80), like_names(config, name)));
  if (arguments.as_json) return print_json(answer);
  const Style style = Style::of_stdout();
  if (lacks("runners")) fmt::print("{}: not listed now\n", printable(name));
  for (const json::value& listed : answer.at("runners").as_array())
    fmt::print("{}{}", registration_lines(listed, style),
               listed.at("ephemeral") == true ? "" : health_lines(listed.at("health"), style));
  fmt::print("\n{}\n{}", recent_job_lines(answer.at("jobs").as_array(), style), its_incident_lines(answer, style));
  return EX_OK;
}

}  // namespace runnerwatch::cli
