#include "notify/options.h"
#include "notify/receiver.h"
#include "text/chat_message.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using text::ChatPart;

// Teams takes about 28 KB, and a flow that is given more fails after it has answered.
constexpr std::size_t room_for_text = 22'000;
constexpr std::size_t longest_line = 3000;

// A text run, unlike a text block, reads no Markdown.
json::object line_of(std::string_view text, json::object style) {
  style["type"] = "TextRun";
  style["text"] = shorten(text, longest_line);
  json::array inlines;
  inlines.push_back(std::move(style));
  return {{"type", "RichTextBlock"}, {"inlines", std::move(inlines)}};
}

json::array lines_of(const ChatPart& part) {
  json::object style;
  if (part.kind == ChatPart::Kind::heading) style = {{"size", "Medium"}, {"weight", "Bolder"}};
  if (part.kind == ChatPart::Kind::footer) style = {{"size", "Small"}, {"isSubtle", true}};
  const std::string text =
      part.kind == ChatPart::Kind::dated ? part.text + readable_time(part.time) + part.after_time : part.text;
  json::array lines;
  for (const std::string& line : split(text, '\n')) {
    if (!line.empty()) lines.push_back(line_of(line, style));
  }
  for (const std::string& command : part.commands) lines.push_back(line_of(command, {{"fontType", "Monospace"}}));
  return lines;
}

json::object card_of(const text::ChatMessage& message) {
  json::array body;
  json::array actions;
  std::size_t size = 0;
  for (const ChatPart& part : message.parts) {
    for (const alert::Link& link : part.links)
      actions.push_back(json::object{{"type", "Action.OpenUrl"}, {"title", printable(link.title)}, {"url", link.url}});
    for (json::value& line : lines_of(part)) {
      size += json::serialize(line).size();
      if (size <= room_for_text) body.push_back(std::move(line));
    }
  }
  if (size > room_for_text) body.push_back(line_of("This is cut short; the console has the rest.", {}));
  return {{"$schema", "http://adaptivecards.io/schemas/adaptive-card.json"},
          {"type", "AdaptiveCard"},
          {"version", "1.2"},
          {"body", std::move(body)},
          {"actions", std::move(actions)}};
}

class Teams final : public Receiver {
 public:
  explicit Teams(TeamsOptions options) : options_(std::move(options)) {}

  SendingRules sending_rules() const override {
    return {.hears_stories = true, .spacing = 1s, .digest_above = 5, .may_reword_retries = true};
  }

  Action render(const Batch& batch, Time now) override {
    json::array attachments;
    attachments.push_back(
        json::object{{"contentType", "application/vnd.microsoft.card.adaptive"},
                     {"content", card_of(text::chat_message(deliveries_in(batch), options_.commands, now))}});
    return post_json(options_.webhook_url, json::object{{"type", "message"}, {"attachments", std::move(attachments)}});
  }

  Outcome judge(const http::Response& response, const Batch& /*batch*/) override {
    return outcome_for(response, "Teams",
                       "check that the workflow is on, that it still has an owner, and that the URL is whole");
  }

  std::string destination() const override { return listeners_at(options_.webhook_url); }

 private:
  TeamsOptions options_;
};

}  // namespace

Receivers TeamsOptions::make() const { return {std::make_shared<Teams>(*this)}; }

}  // namespace runnerwatch::notify
