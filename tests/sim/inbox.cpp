#include "sim/inbox.h"

#include <array>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;

const json::value& member(const json::value& object, std::string_view key) {
  static const json::value blank = "";
  const json::value* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found ? *found : blank;
}

http::Response not_ok(std::string_view error) {
  return {200, {}, json::serialize(json::object{{"ok", false}, {"error", error}})};
}

bool is_valid_event(const json::value& event) {
  const std::size_t key_length = characters(member(event, "dedup_key"));
  if (member(event, "routing_key").as_string() != routing_key || key_length > 255) return false;
  if (member(event, "event_action") == "resolve") return key_length > 0;
  const json::value& payload = member(event, "payload");
  const std::size_t summary_length = characters(member(payload, "summary"));
  return member(event, "event_action") == "trigger" && summary_length > 0 && summary_length <= 1024 &&
         characters(member(payload, "source")) > 0 &&
         holds(std::array{"critical", "error", "warning", "info"}, member(payload, "severity").as_string());
}

}  // namespace

http::Response Inbox::answer(const http::Request& request, Time now) {
  attempts.push_back({now, request});
  if (fault) return *fault;
  if (request.url.ends_with("/apps.connections.open")) {
    if (http::header(request.headers, "Authorization") != "Bearer " + slack_app_token)
      return not_ok("not_allowed_token_type");
    return {
        200,
        {{"Content-Type", "application/json"}},
        json::serialize(json::object{{"ok", true}, {"url", fmt::format("{}/link/?ticket={}", socket_url, ++tickets)}})};
  }
  boost::system::error_code error;
  json::value body = json::parse(request.body, error);
  if (error || request.method != "POST") return {400, {}, "invalid_payload"};
  if (request.url.ends_with("/chat.postEphemeral")) {
    asides.push_back(as_read(body));
    return {200, {}, R"({"ok":true})"};
  }
  http::Response response{200, {}, "ok"};
  if (kind_ == Kind::slack) response = answer_as_slack(body, now);
  if (kind_ == Kind::slack_bot) response = answer_as_bot(request, body, now);
  if (kind_ == Kind::pagerduty) response = answer_as_pagerduty(request, body, now);
  if (response.status / 100 == 2 && !contains(response.body, R"("ok":false)"))
    messages.push_back({now, std::move(body), request.url});
  return response;
}

http::Response Inbox::answer_as_slack(const json::value& body, Time now) const {
  if (std::string objection = slack_objection(body); !objection.empty()) return {400, {}, std::move(objection)};
  if (!messages.empty() && now - messages.back().at < 900ms) return {429, {{"Retry-After", "1"}}, "rate_limited"};
  return {200, {}, "ok"};
}

http::Response Inbox::answer_as_bot(const http::Request& request, const json::value& body, Time now) {
  if (http::header(request.headers, "Authorization") != "Bearer " + slack_token) return not_ok("invalid_auth");
  if (http::Response refusal = answer_as_slack(body, now); refusal.status != 200)
    return refusal.status == 400 ? not_ok(refusal.body) : refusal;
  const bool edits = request.url.ends_with("/chat.update");
  if (!edits && !request.url.ends_with("/chat.postMessage")) return not_ok("unknown_method");
  if (edits && member(body, "reply_broadcast") == true) return not_ok("no_dual_broadcast_content_update");
  // Only a new message may name its channel.
  if (member(body, "channel") != "C0CI" && (edits || member(body, "channel") != "#ci"))
    return not_ok("channel_not_found");
  std::string ts(member(body, edits ? "ts" : "thread_ts").as_string());
  if ((edits || !ts.empty()) && !shown.contains(ts)) return not_ok(edits ? "message_not_found" : "thread_not_found");
  if (!edits) ts = fmt::format("1700000000.{:06}", messages.size());
  shown[ts] = body;
  return {200, {}, json::serialize(json::object{{"ok", true}, {"channel", "C0CI"}, {"ts", ts}})};
}

http::Response Inbox::answer_as_pagerduty(const http::Request& request, const json::value& body, Time now) const {
  if (request.body.size() > 512'000 || !is_valid_event(body)) return {400, {}, R"({"status":"invalid event"})"};
  if (messages.size() >= 120 && now - messages[messages.size() - 120].at < 1min) return {429};
  return {202, {}, R"({"status":"success"})"};
}

std::vector<json::value> Inbox::incidents(std::string_view event, std::string_view kind) const {
  std::vector<json::value> found;
  for (const Message& message : messages) {
    const json::value& incident = message.body.at("incident");
    if (message.body.at("event").as_string() == event && incident.at("kind").as_string() == kind)
      found.push_back(incident);
  }
  return found;
}

}  // namespace runnerwatch::sim
