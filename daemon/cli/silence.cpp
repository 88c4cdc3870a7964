#include "alert/incidents/silence.h"

#include <boost/json/serialize.hpp>
#include <sysexits.h>

#include "base/json_line.h"
#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

const std::string route = "/api/v1/silences";

std::string matchers_of(const json::value& silence) {
  std::vector<std::string> parts;
  for (const char* key : {"kind", "scope", "pool", "runner", "incident", "story"}) {
    if (!silence.at(key).is_null()) parts.push_back(fmt::format("{}={}", key, cell(silence, key)));
  }
  return join(parts, " ");
}

int print_answer(const json::object& answer, bool as_json, const std::string& lines) {
  fmt::print("{}", as_json ? json_line(answer) : lines);
  if (const json::value* stored = answer.if_contains("stored"); stored && *stored == false)
    complain("the daemon can't store its state at present, so a restart would undo this");
  return EX_OK;
}

}  // namespace

int silence_add(const Arguments& arguments) {
  const config::Config config = arguments.locate_daemon();
  json::object request;
  for (const auto& [key, value] : arguments.fields) request[key] = printable(value);
  try {
    alert::parse_silence(json::serialize(request), wall_clock());
  } catch (const std::invalid_argument& error) {
    return fail(EX_USAGE, error.what());
  }
  const json::object silence = ask_daemon(config, "POST", route, json::serialize(request));
  for (const std::string& warning : texts_at(silence, "warnings")) complain("warning: " + warning);
  const std::size_t covered = silence.at("incidents").as_array().size();
  const std::string terms = fmt::format("until {} for {}", time_cell(silence, "ends_at"), matchers_of(silence));
  return print_answer(silence, arguments.as_json,
                      silence.at("in_force") == false
                          ? fmt::format("Silence {} will hold from {} {}.\n", cell(silence, "id"),
                                        time_cell(silence, "starts_at"), terms)
                          : fmt::format("Silence {} holds {}.\nIt covers {} now.\n", cell(silence, "id"), terms,
                                        covered == 0 ? "no open incident" : count_of(covered, "open incident")));
}

int silence_list(const Arguments& arguments) {
  const json::object answer = ask_daemon(arguments.locate_daemon(), "GET", route);
  Rows rows{{"ID", "FROM", "UNTIL", "INCIDENTS", "MATCHES", "BY", "REASON"}};
  for (const json::value& silence : answer.at("silences").as_array()) {
    rows.push_back({cell(silence, "id"), silence.at("in_force") == false ? time_cell(silence, "starts_at") : "now",
                    time_cell(silence, "ends_at"), std::to_string(silence.at("incidents").as_array().size()),
                    matchers_of(silence), cell(silence, "by"), cell(silence, "reason")});
  }
  return print_answer(answer, arguments.as_json,
                      rows.size() == 1 ? "No silence is in force.\n" : table(rows, Style::of_stdout()));
}

int silence_expire(const Arguments& arguments) {
  const json::object answer =
      ask_daemon(arguments.locate_daemon(), "DELETE", route + "/" + http::encode_path(arguments.operand));
  return print_answer(
      answer, arguments.as_json,
      fmt::format("Silence {} has ended. What no other silence covers is sent now.\n", cell(answer, "id")));
}

int ack(const Arguments& arguments) {
  const json::object answer =
      ask_daemon(arguments.locate_daemon(), "POST",
                 fmt::format("/api/v1/incidents/{}/ack", http::encode_path(trim(arguments.operand))));
  return print_answer(
      answer, arguments.as_json,
      fmt::format("Story {} is acknowledged by {}. It sends no reminder until {}, unless it gets worse.\n",
                  cell(answer, "story"), cell(answer, "acknowledged_by"), time_cell(answer, "until")));
}

}  // namespace runnerwatch::cli
