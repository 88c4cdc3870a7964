#include "notify/slack_buttons.h"

#include "base/bounded_json.h"
#include "notify/slack_message.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;

constexpr std::size_t most_runners_offered = 3;

json::object button(std::string_view label, const std::string& id, const std::string& value) {
  return {{"type", "button"},
          {"action_id", id},
          {"value", shorten(value, 2000)},
          {"text", json::object{{"type", "plain_text"}, {"text", shorten(printable(label), 75)}, {"emoji", false}}}};
}

void offer_drains(json::array& offered, const alert::Incident& incident, const std::string& story) {
  if (!holds(std::array{"runner_failing", "runner_slow", "runner_stuck", "runner_flapping"},
             incident.finding.key.kind) ||
      incident.finding.runners.size() > most_runners_offered)
    return;
  for (const detect::RunnerRef& runner : incident.finding.runners) {
    if (!runner.ephemeral)
      offered.push_back(
          button("Drain " + runner.name, fmt::format("drain {}", offered.size()), story + " " + runner.name));
  }
}

http::Headers bearing(const std::string& token) { return {{"Authorization", "Bearer " + token}}; }

}  // namespace

void add_buttons(json::object& message, const alert::Delivery& delivery, const Buttons& buttons) {
  if (!delivery.story || delivery.story->is_absorbed) return;
  const alert::Incident& incident = delivery.incident;
  const alert::StoryNotes& story = *delivery.story;
  json::array offered;
  if (!incident.ending && !is_clearing(incident)) {
    if (!incident.acknowledged) offered.push_back(button("Acknowledge", "ack", story.id));
    if (!incident.silenced) offered.push_back(button("Silence for 2 hours", "silence", story.id));
    if (buttons.may_drain) offer_drains(offered, incident, story.id);
  }
  if (buttons.may_rerun && (story.has_losses || !story.stories_with_losses.empty()))
    offered.push_back(button("Re-run lost jobs", "rerun", story.id));
  if (offered.empty()) return;
  json::array& blocks = message.at("blocks").as_array();
  blocks.insert(blocks.end() - 1,
                json::object{{"type", "actions"}, {"block_id", buttons.receiver}, {"elements", std::move(offered)}});
}

Frame decode_frame(std::string_view text) {
  const json::value document = parse_bounded_or_null(text);
  Frame frame{text_under(document, "/type")};
  if (const std::string id = text_under(document, "/envelope_id"); !id.empty())
    frame.reply = json::serialize(json::object{{"envelope_id", id}});
  if (frame.type != "interactive" || text_under(document, "/payload/type") != "block_actions") return frame;
  const std::string id = text_under(document, "/payload/actions/0/action_id");
  const std::string value = text_under(document, "/payload/actions/0/value");
  const std::size_t space = std::min(value.find(' '), value.size());
  frame.press = Press{.button = id.substr(0, id.find(' ')),
                      .story = value.substr(0, space),
                      .runner = value.substr(std::min(space + 1, value.size())),
                      .receiver = text_under(document, "/payload/actions/0/block_id"),
                      .user_id = text_under(document, "/payload/user/id"),
                      .user_name = text_under(document, "/payload/user/username"),
                      .channel = text_under(document, "/payload/channel/id")};
  return frame;
}

http::Request request_for_a_socket(const SlackOptions& options) {
  return {"POST", options.api_url + "/apps.connections.open", bearing(options.app_token)};
}

std::variant<std::string, http::Error> address_of_socket(const http::Result& result) {
  const auto* response = std::get_if<http::Response>(&result);
  if (!response) return std::get<http::Error>(result);
  const json::value reply = parse_bounded_or_null(response->body);
  if (std::string url = text_under(reply, "/url"); !url.empty()) return url;
  const std::string word = slack_error_word(text_under(reply, "/error"));
  return http::Error{
      fmt::format("Slack answered {}; check that the app has Socket Mode on, and that app_token_file holds its "
                  "app-level token, with the scope connections:write",
                  word.empty() ? std::to_string(response->status) : word)};
}

http::Request answer_to(const Press& press, const std::string& text, const SlackOptions& options) {
  json::object message = slack_message({text, {{.text = printable(text)}}});
  message["channel"] = press.channel;
  message["user"] = press.user_id;
  return post_json(options.api_url + "/chat.postEphemeral", message, bearing(options.token));
}

}  // namespace runnerwatch::notify
