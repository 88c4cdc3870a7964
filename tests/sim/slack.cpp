#include "sim/slack.h"

#include <algorithm>

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;

const json::value& text_of(const json::value& block) {
  return block.at("type") == "context" ? block.at("elements").at(0) : block.at("text");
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
    const std::string text(text_of(block).at("text").as_string());
    lines += (text_of(block).at("type") == "mrkdwn" ? without_markup(text) : text) + "\n";
  }
  return lines;
}

}  // namespace runnerwatch::sim
