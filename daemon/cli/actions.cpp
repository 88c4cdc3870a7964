#include <thread>

#include <boost/json/serialize.hpp>
#include <sysexits.h>

#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"
#include "cli/screens.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

const std::string actions_route = "/api/v1/actions";
constexpr std::size_t most_actions_shown = 30;

// Returns as soon as the daemon is waiting for something.
void await_outcomes(const config::Config& config, json::array& actions) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  for (json::value& action : actions) {
    while (action.at("is_over") == false && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(100ms);
      const json::object answer = ask_daemon(config, "GET", actions_route + "?id=" + cell(action, "id"));
      if (answer.at("actions").as_array().empty()) break;
      action = answer.at("actions").at(0);
    }
  }
}

int ask_for(const Arguments& arguments, const char* kind, const char* operand) {
  const config::Config config = arguments.locate_daemon();
  json::object request{{"action", kind}};
  if (operand) request[operand] = printable(arguments.operand);
  for (const auto& [key, value] : arguments.fields) {
    if (key != "reason" && parse_duration(lower(value)) <= 0s)
      return fail(EX_USAGE, fmt::format("--{}: \"{}\" is not a duration from 1s to 3650d; write 2h or 1d", key,
                                        shorten(value, 40)));
    request[key] = printable(value);
  }
  json::object answer = ask_daemon(config, "POST", actions_route, json::serialize(request));
  json::array& actions = answer.at("actions").as_array();
  await_outcomes(config, actions);
  if (arguments.as_json) {
    print_json(answer);
  } else {
    fmt::print("{}", actions.empty()
                         ? "No registration of a pool that is known to be ephemeral has been offline that long.\n"
                         : action_lines(actions, Style::of_stdout()));
  }
  if (answer.at("stored") == false)
    complain(
        "the daemon can't store its state at present, so it writes nothing to GitHub, and a restart would undo this");
  if (std::ranges::count(actions, false, [](const json::value& action) { return action.at("is_over").as_bool(); }) > 0)
    complain("the daemon is still at it; runnerwatch actions shows how it ends");
  const auto came_to_nothing = [](const json::value& action) {
    return action.at("outcome") == "refused" || action.at("outcome") == "failed";
  };
  return answer.at("stored") == false || std::ranges::any_of(actions, came_to_nothing) ? 1 : EX_OK;
}

}  // namespace

std::string action_lines(const json::array& actions, const Style& style) {
  std::string lines;
  for (const json::value& action : std::span(actions.begin(), std::min(actions.size(), most_actions_shown))) {
    const std::string outcome = action.at("is_over") == true ? cell(action, "outcome") : "under way";
    lines += fmt::format("{}  {} {}: {}\n    By {}: {}\n    {}\n", time_cell(action, "at"), cell(action, "action"),
                         cell(action, "target"), style.paint(outcome == "done" ? Tone::good : Tone::warning, outcome),
                         cell(action, "by"), cell(action, "reason"), cell(action, "detail"));
  }
  return lines + (actions.size() > most_actions_shown ? "There are more; --json lists them.\n" : "");
}

int drain(const Arguments& arguments) { return ask_for(arguments, "drain", "runner"); }
int undrain(const Arguments& arguments) { return ask_for(arguments, "undrain", "runner"); }
int prune(const Arguments& arguments) { return ask_for(arguments, "prune", nullptr); }

int rerun(const Arguments& arguments) {
  const auto link = github::parse_run_link(arguments.operand);
  if (!link || (link->focus.run == 0 && link->focus.job == 0))
    return fail(EX_USAGE, "that is not the address of a run or a job");
  return ask_for(arguments, "rerun", "url");
}

int list_actions(const Arguments& arguments) {
  const json::object answer = ask_daemon(arguments.locate_daemon(), "GET", actions_route);
  if (arguments.as_json) return print_json(answer);
  const Style style = Style::of_stdout();
  const json::array& actions = answer.at("actions").as_array();
  fmt::print("{}", actions.empty() ? "No action is on record.\n" : action_lines(actions, style));
  Rows rows{{"TO BE RE-RUN", "JOBS", "WAITS FOR"}};
  for (const json::value& run : answer.at("waiting").as_array())
    rows.push_back({cell(run, "url"), cell(run, "jobs"), cell(run, "waits_for")});
  if (rows.size() > 1)
    fmt::print("\n{}{} in all.\n", table(rows, style),
               count_of(number_at(answer, "waiting_runs"), "run waits", "runs wait"));
  return EX_OK;
}

}  // namespace runnerwatch::cli
