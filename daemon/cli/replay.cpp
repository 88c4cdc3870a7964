#include "replay/replay.h"

#include <boost/json/value_from.hpp>
#include <sysexits.h>

#include "app/daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"
#include "cli/lines_file.h"
#include "cli/screens.h"
#include "cli/terminal.h"
#include "text/chat_message.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;
using CountsByDay = std::map<Time, std::map<std::string, std::size_t>>;  // And by receiver.

replay::Recording read_recording(const std::string& file) {
  replay::Recording recording;
  read_lines(file, [&](std::string_view line, std::size_t number) {
    try {
      recording.add_line(line);
    } catch (const replay::BadLine& error) {
      throw Refusal(EX_DATAERR, fmt::format("{}: line {}: {}", file, number, error.what()));
    }
  });
  return recording;
}

json::object message_json(const replay::Message& message) {
  json::array events;
  for (const alert::Delivery& delivery : message.deliveries) {
    constexpr std::size_t longest_list = 20;
    events.push_back(
        json::object{{"event", name_of(delivery.event)}, {"incident", to_json(delivery.incident, longest_list)}});
  }
  return {{"at", iso_time(message.at)},
          {"receiver", message.receiver},
          {"text", join(text::plain_message(message.deliveries), "\n")},
          {"events", std::move(events)}};
}

void print_message(const replay::Message& message, const Style& style) {
  const auto lines = text::plain_message(message.deliveries);
  fmt::print("{}\n", style.paint(Tone::heading, printable(fmt::format("{}  {}  {}", readable_time(message.at),
                                                                      message.receiver, lines.front()))));
  for (std::size_t n = 1; n < lines.size(); ++n) fmt::print("    {}\n", printable(lines[n]));
  fmt::print("\n");
}

json::object summary_of(const replay::Played& played, CountsByDay& counts) {
  json::array days;
  std::map<std::string, std::size_t> totals;
  const Time last = std::max(played.to, counts.empty() ? long_ago : counts.rbegin()->first);
  for (Time day = baseline::start_of_day(played.from); day <= last; day += one_day) {
    json::object messages;
    for (const std::string& receiver : played.receivers) {
      messages[receiver] = counts[day][receiver];
      totals[receiver] += counts[day][receiver];
    }
    days.push_back(json::object{{"day", iso_time(day).substr(0, 10)}, {"messages", std::move(messages)}});
  }
  json::array receivers;
  const double length = to_seconds(std::max(played.to - played.from, one_day)) / to_seconds(one_day);
  for (const std::string& name : played.receivers)
    receivers.push_back(json::object{
        {"name", name}, {"messages", totals[name]}, {"messages_a_day", static_cast<double>(totals[name]) / length}});
  return {{"from", iso_time(played.from)},
          {"to", iso_time(played.to)},
          {"jobs", played.jobs},
          {"notes", json::array(played.notes.begin(), played.notes.end())},
          {"days", std::move(days)},
          {"receivers", std::move(receivers)},
          {"actions",
           json::value_from(list_of(played.actions, [](const actions::Action& action) { return to_json(action); }))}};
}

void print_summary(const json::object& summary, const Style& style) {
  if (const json::array& actions = summary.at("actions").as_array(); !actions.empty())
    fmt::print("{}\n", action_lines(actions, style));
  fmt::print("The recording has {}, and was played from {} to {}. Nothing was sent.\n",
             count_of(summary.at("jobs").to_number<std::size_t>(), "job"), time_cell(summary, "from"),
             time_cell(summary, "to"));
  for (const json::value& note : summary.at("notes").as_array()) fmt::print("  - {}\n", printable(note.as_string()));
  Rows rows{{"MESSAGES (UTC)"}};
  for (const json::value& day : summary.at("days").as_array()) {
    rows.push_back({cell(day, "day")});
    for (const auto& [_, count] : day.at("messages").as_object())
      rows.back().push_back(std::to_string(count.to_number<std::size_t>()));
  }
  Rows sums{{"In all"}, {"A day"}};
  for (const json::value& receiver : summary.at("receivers").as_array()) {
    rows.front().push_back(cell(receiver, "name"));
    sums.front().push_back(cell(receiver, "messages"));
    sums.back().push_back(decimal_cell(receiver, "messages_a_day"));
  }
  rows.insert(rows.end(), sums.begin(), sums.end());
  fmt::print("\n{}", table(rows, style));
}

}  // namespace

int replay_file(const Arguments& arguments) try {
  const config::Config config = arguments.load(config::Purpose::replay);
  const std::optional<std::string>& from = arguments.from;
  const auto start = from ? parse_time_with_zone(from->size() == 10 ? *from + "T00:00Z" : *from) : std::nullopt;
  if (from && !start)
    return fail(EX_USAGE,
                fmt::format("--from: \"{}\" is not a time; write 2027-01-09 or 2027-01-09T22:00Z", shorten(*from, 40)));
  app::stop_logging();
  const Style style = Style::of_stdout();
  json::array messages;
  CountsByDay counts;
  const replay::Played played =
      replay::play(read_recording(arguments.operand), config.monitor, start, [&](const replay::Message& message) {
        ++counts[baseline::start_of_day(message.at)][message.receiver];
        arguments.as_json ? messages.push_back(message_json(message)) : print_message(message, style);
      });
  json::object summary = summary_of(played, counts);
  if (arguments.as_json) {
    summary["messages"] = std::move(messages);
    print_json(summary);
  } else {
    print_summary(summary, style);
  }
  return 0;
} catch (const replay::NothingToPlay& error) {
  return fail(EX_DATAERR, fmt::format("{}: {}", arguments.operand, error.what()));
}

}  // namespace runnerwatch::cli
