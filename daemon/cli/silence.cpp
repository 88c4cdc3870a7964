#include "alert/silence.h"

#include <boost/json/serialize.hpp>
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

const std::string route = "/api/v1/silences";

std::string text(const json::value& object, std::string_view key) { return printable(object.at(key).as_string()); }

std::string time_of(const json::value& silence, std::string_view key) {
  return readable_time(parse_iso_time(text(silence, key)).value());
}

// The daemon may be of an older release.
bool is_for_later(const json::value& silence) {
  const json::value* in_force = silence.as_object().if_contains("in_force");
  return in_force && *in_force == false;
}

std::string matchers_of(const json::value& silence) {
  std::vector<std::string> parts;
  for (const char* key : {"kind", "scope", "pool", "runner", "incident", "story"}) {
    const json::value* value = silence.as_object().if_contains(key);
    if (value && !value->is_null()) parts.push_back(fmt::format("{}={}", key, text(silence, key)));
  }
  return join(parts, " ");
}

int report(const json::object& answer, bool as_json, const std::string& lines) {
  fmt::print("{}", as_json ? json_line(answer) : lines);
  if (const json::value* stored = answer.if_contains("stored"); stored && *stored == false)
    complain("the daemon can't store its state at present, so a restart would undo this");
  return EX_OK;
}

}  // namespace

int silence_add(const config::Config& config, const std::map<std::string, std::string>& fields, bool as_json) {
  json::object request;
  for (const auto& [key, value] : fields) request[key] = printable(value);
  try {
    alert::parse_silence(json::serialize(request), std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  } catch (const alert::BadSilence& error) {
    return fail(EX_USAGE, error.what());
  }
  const json::object silence = ask_daemon(config, "POST", route, json::serialize(request));
  if (const json::value* warnings = silence.if_contains("warnings")) {
    for (const json::value& warning : warnings->as_array()) complain("warning: " + printable(warning.as_string()));
  }
  const std::size_t covered = silence.at("incidents").as_array().size();
  const std::string terms = fmt::format("until {} for {}", time_of(silence, "ends_at"), matchers_of(silence));
  return report(
      silence, as_json,
      is_for_later(silence)
          ? fmt::format("Silence {} will hold from {} {}.\n", text(silence, "id"), time_of(silence, "starts_at"), terms)
          : fmt::format("Silence {} holds {}.\nIt covers {} now.\n", text(silence, "id"), terms,
                        covered == 0 ? "no open incident" : count_of(covered, "open incident")));
}

int silence_list(const config::Config& config, bool as_json) {
  const json::object answer = ask_daemon(config, "GET", route);
  std::vector<std::vector<std::string>> rows{{"ID", "FROM", "UNTIL", "INCIDENTS", "MATCHES", "REASON"}};
  for (const json::value& silence : answer.at("silences").as_array()) {
    rows.push_back({text(silence, "id"), is_for_later(silence) ? time_of(silence, "starts_at") : "now",
                    time_of(silence, "ends_at"), std::to_string(silence.at("incidents").as_array().size()),
                    matchers_of(silence), text(silence, "reason")});
  }
  return report(answer, as_json, rows.size() == 1 ? "No silence is in force.\n" : table(rows, Style::of_stdout()));
}

int silence_expire(const config::Config& config, const std::string& id, bool as_json) {
  const json::object answer = ask_daemon(config, "DELETE", route + "/" + http::encode_path(id));
  return report(answer, as_json,
                fmt::format("Silence {} has ended. What no other silence covers is sent now.\n", text(answer, "id")));
}

}  // namespace runnerwatch::cli
