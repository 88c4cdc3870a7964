#pragma once

#include "alert/stories/delivery.h"
#include "text/command_line.h"

// What people are told of a story, before it takes the form of Slack or Teams.
namespace runnerwatch::text {

// Its text is plain, and may hold any name: each service makes it safe in its own way.
struct ChatPart {
  enum class Kind { heading, text, dated, links, commands, footer };

  Kind kind = Kind::text;
  std::string text;  // Before a time or commands, it is only our own words.
  std::vector<std::string> commands;
  std::vector<alert::Link> links;
  Time time;
  std::string after_time;
};

struct ChatMessage {
  std::string notice;  // What a phone's lock screen shows.
  std::vector<ChatPart> parts;

  void add(std::string text, ChatPart::Kind kind = ChatPart::Kind::text) { parts.push_back({kind, std::move(text)}); }
  void add_time(std::string before, Time time, std::string after);
  // Those that are well formed.
  void add_links(const std::vector<alert::Link>& links);
};

// The details are a line for each of a story's incidents.
enum class Extent { whole, without_details, details };

using Deliveries = std::vector<const alert::Delivery*>;

// Several make a digest.
ChatMessage chat_message(const Deliveries& deliveries, const CommandLine& commands, Time now,
                         Extent extent = Extent::whole);

// One message for many stories, with the latest news of each.
ChatMessage chat_digest(const Deliveries& all, const CommandLine& commands);

// As `replay` prints it: shorter, and with no links or commands. The first line is its heading.
std::vector<std::string> plain_message(const std::vector<alert::Delivery>& deliveries);

// Its made-up incident has the headlines for evidence.
alert::Delivery summary_of_the_week(std::vector<std::string> headlines, const fleet::Policy& policy, Time now);

// "🔴 Critical, updated"
std::string badge(const alert::Delivery& delivery);
// A command to paste, which silences what `flags` match.
std::string silence_command(const CommandLine& commands, std::string_view flags);

}  // namespace runnerwatch::text
