#include "sim/slack.h"

#include <algorithm>
#include <set>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;

const json::value& text_of(const json::value& block) {
  return block.at("type") == "context" ? block.at("elements").at(0) : block.at("text");
}

bool are_valid_buttons(const json::array& buttons) {
  std::set<std::string_view> ids;
  return !buttons.empty() && buttons.size() <= 25 && std::ranges::all_of(buttons, [&](const json::value& button) {
    return ids.insert(button.at("action_id").as_string()).second && characters(button.at("text").at("text")) <= 75 &&
           characters(button.at("value")) <= 2000;
  });
}

// Links and dates are <target|label>, and Slack shows the label.
std::string without_markup(std::string text) {
  for (std::size_t open = text.find('<'); open != std::string::npos; open = text.find('<', open)) {
    const bool is_date = text[open + 1] == '!';
    text.replace(open, text.find('|', open) + 1 - open, is_date ? "" : "[");
    text.replace(text.find('>', open), 1, is_date ? "" : "]");
  }
  return text;
}

}  // namespace

std::size_t characters(const json::value& text) {
  return std::ranges::count_if(text.as_string(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string slack_objection(const json::value& message) {
  const json::value* text = message.as_object().if_contains("text");
  if (!text || characters(*text) == 0) return "no_text";
  const json::array& blocks = message.at("blocks").as_array();
  const bool fits = std::ranges::all_of(blocks, [](const json::value& block) {
    if (block.at("type") == "actions") return are_valid_buttons(block.at("elements").as_array());
    const bool is_header = block.at("type") == "header";
    const std::size_t length = characters(text_of(block).at("text"));
    const json::value* fields = block.as_object().if_contains("fields");
    const auto too_long = [](const json::value& field) { return characters(field.at("text")) > 2000; };
    if (fields && (fields->as_array().size() > 10 || std::ranges::any_of(fields->as_array(), too_long))) return false;
    return length > 0 && length <= (is_header ? 150 : 3000) &&
           (!is_header || text_of(block).at("type") == "plain_text");
  });
  return fits && blocks.size() <= 50 ? "" : "invalid_blocks";
}

std::string as_read(const json::value& message) {
  std::string lines;
  for (const json::value& block : message.at("blocks").as_array()) {
    if (block.at("type") == "actions") {
      for (const json::value& button : block.at("elements").as_array())
        lines += "(" + std::string(button.at("text").at("text").as_string()) + ")";
      lines += "\n";
      continue;
    }
    const std::string text(text_of(block).at("text").as_string());
    lines += (text_of(block).at("type") == "mrkdwn" ? without_markup(text) : text) + "\n";
  }
  return lines;
}

std::string press_of(const json::value& message, std::string_view label, const std::string& user_id) {
  static int envelopes = 0;
  for (const json::value& block : message.at("blocks").as_array()) {
    if (block.at("type") != "actions") continue;
    for (json::value button : block.at("elements").as_array()) {
      if (!button.at("text").at("text").as_string().starts_with(label)) continue;
      button.as_object()["block_id"] = block.at("block_id");
      const json::object payload{{"type", "block_actions"},
                                 {"user", json::object{{"id", user_id}, {"username", "name-of-" + user_id}}},
                                 {"channel", json::object{{"id", "C0CI"}}},
                                 {"actions", json::array(1, button)}};
      return json::serialize(json::object{{"envelope_id", fmt::format("envelope-{}", ++envelopes)},
                                          {"type", "interactive"},
                                          {"accepts_response_payload", false},
                                          {"payload", payload}});
    }
  }
  throw std::runtime_error("the message has no such button");
}

}  // namespace runnerwatch::sim
