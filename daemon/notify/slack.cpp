#include <fmt/format.h>

#include "base/bounded_json.h"
#include "notify/options.h"
#include "notify/receiver.h"
#include "notify/slack_buttons.h"
#include "notify/slack_message.h"

namespace runnerwatch::notify {
namespace {

namespace json = boost::json;
using alert::Event;

SendingRules slack_rules(bool edits) {
  return {.hears_stories = true,
          .spacing = 1s,
          .digest_above = 5,
          .edits_first_message = edits,
          .may_reword_retries = true};
}

class IncomingWebhook final : public Receiver {
 public:
  explicit IncomingWebhook(SlackOptions options) : options_(std::move(options)) {}

  SendingRules sending_rules() const override { return slack_rules(false); }

  Action render(const Batch& batch, Time now) override {
    return post_json(options_.webhook_url,
                     slack_message(text::chat_message(deliveries_in(batch), options_.commands, now)));
  }

  Outcome judge(const http::Response& response, const Batch& /*batch*/) override {
    return outcome_for(response, "Slack",
                       "check that the incoming webhook still exists and that its channel isn't archived",
                       slack_error_word(response.body));
  }

  std::string destination() const override { return listeners_at(options_.webhook_url); }

 private:
  SlackOptions options_;
};

bool is_about_the_token(const std::string& error) {
  return holds(std::array{"not_authed", "invalid_auth", "account_inactive", "token_revoked", "token_expired",
                          "missing_scope", "not_allowed_token_type"},
               error);
}

std::string_view remedy_for(const std::string& error) {
  if (is_about_the_token(error))
    return "check that token_file holds the bot token of an installed app, with the scope chat:write";
  if (error == "not_in_channel") return "invite the app to the channel, with /invite";
  if (error == "channel_not_found") return "check the channel; a private one needs the app invited, and its id";
  if (error == "team_not_found") return "give the channel's id, since the app is installed for a whole organisation";
  if (error == "is_archived" || error == "is_inactive") return "choose a channel that isn't archived";
  if (error.starts_with("restricted_action")) return "let the app post in the channel, or choose another";
  return "look that word up in Slack's documentation of chat.postMessage";
}

// Its notes are the "channel" and "ts" of a story's first message. News follows in that thread, and a refresh edits the
// first message. While they have "details", the thread is still to get those, and a refresh does that instead.
class Bot final : public Receiver {
 public:
  explicit Bot(SlackOptions options) : options_(std::move(options)) {}

  SendingRules sending_rules() const override { return slack_rules(true); }

  Action render(const Batch& batch, Time now) override {
    const auto& [delivery, notes] = batch.front();
    const bool threaded = batch.size() == 1 && notes.contains("ts");
    const bool adds_details = delivery.event == Event::refresh && notes.contains("details") && has_details(delivery);
    const bool edits = threaded && delivery.event == Event::refresh && !adds_details;
    text::Extent part = threaded && !edits ? text::Extent::whole : text::Extent::without_details;
    if (adds_details) part = text::Extent::details;
    json::object message = slack_message(text::chat_message(deliveries_in(batch), options_.commands, now, part));
    if (!options_.app_token.empty() && batch.size() == 1 && !adds_details)
      add_buttons(message, delivery, options_.buttons);
    message["channel"] = threaded ? notes["channel"] : options_.channel;
    if (threaded) message[edits ? "ts" : "thread_ts"] = notes["ts"];
    // Nobody reads an old thread, so what needs attention also shows in the channel.
    if (threaded && delivery.event != Event::refresh &&
        (delivery.severity_rose || delivery.event == Event::reminder ||
         (delivery.story && delivery.story->news.is_of_its_cause)))
      message["reply_broadcast"] = true;
    http::Request request = post_json(options_.api_url + (edits ? "/chat.update" : "/chat.postMessage"), message);
    request.headers = {{"Content-Type", "application/json; charset=utf-8"},
                       {"Authorization", "Bearer " + options_.token}};
    return request;
  }

  Outcome judge(const http::Response& response, const Batch& batch) override {
    if (response.status != 200) return outcome_for(response, "Slack", "check api_url");
    const json::value reply = parse_bounded_or_null(response.body);
    const json::value* ok = reply.is_object() ? reply.get_object().if_contains("ok") : nullptr;
    if (!ok) return {Outcome::Kind::retry, "the reply is not that of Slack's Web API"};
    const auto& [delivery, notes] = batch.front();
    if (*ok != true) return judge_error(slack_error_word(text_under(reply, "/error")), delivery, notes);
    notes.erase("details");
    if (batch.size() > 1 || notes.contains("ts") || delivery.incident.resolved_at || text_under(reply, "/ts").empty())
      return {};
    notes = {{"channel", text_under(reply, "/channel")}, {"ts", text_under(reply, "/ts")}};
    if (has_details(delivery)) notes["details"] = "owed";
    return {};
  }

  std::string destination() const override { return options_.channel; }

 private:
  static Outcome judge_error(const std::string& error, const alert::Delivery& delivery, Notes& notes) {
    constexpr std::array passing{
        "ratelimited",     "rate_limited",  "internal_error",     "fatal_error",       "service_unavailable",
        "request_timeout", "update_failed", "org_login_required", "team_added_to_org", "external_channel_migrating"};
    const std::string reason = "Slack answered " + error;
    if (holds(passing, error)) return {Outcome::Kind::retry, reason};
    if (notes.contains("ts") && !is_about_the_token(error)) {
      // Whatever keeps us from the thread, news goes to the configured channel instead, and an edit is given up.
      notes.clear();
      return delivery.event == Event::refresh ? Outcome{} : Outcome{Outcome::Kind::retry, reason};
    }
    return {Outcome::Kind::refused, fmt::format("{}; {}", reason, remedy_for(error))};
  }

  SlackOptions options_;
};

}  // namespace

Receivers SlackOptions::make() const {
  if (token.empty()) return {std::make_shared<IncomingWebhook>(*this)};
  return {std::make_shared<Bot>(*this)};
}

}  // namespace runnerwatch::notify
