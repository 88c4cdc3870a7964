#include "crypto/crypto.h"
#include "http/url.h"
#include "web/replies.h"
#include "web/routes.h"

namespace runnerwatch::web {
namespace {

struct Answer {
  int status;
  std::string_view result;
  std::string text;  // GitHub shows it among the hook's recent deliveries.
};

Answer answer(const http::Request& request, const std::string& secret, core::Monitor& monitor, Time now) {
  if (!crypto::same_secret(http::header(request.headers, "X-Hub-Signature-256"),
                           crypto::signature(secret, request.body)))
    return {401, "bad_signature", "the signature is missing or wrong; give the hook the secret in secret_file"};
  const std::string_view event = http::header(request.headers, "X-GitHub-Event");
  if (event == "ping") return {200, "ignored", "pong"};
  if (event != "workflow_job") return {200, "ignored", "only workflow_job events are used"};
  const bool is_form =
      lower(http::header(request.headers, "Content-Type")).starts_with("application/x-www-form-urlencoded");
  try {
    auto hint = is_form ? github::decode_workflow_job(http::form_field(request.body, "payload").value_or(""))
                        : github::decode_workflow_job(request.body);
    if (monitor.take_hint(std::move(hint), now)) return {202, "accepted", "accepted"};
    return {200, "ignored", "this repository is not watched"};
  } catch (const github::DecodeError& error) {
    return {400, "malformed", std::string("can't use the payload: ") + error.what()};
  }
}

}  // namespace

http::Response receive_webhook(const http::Request& request, const std::string& secret, core::Monitor& monitor,
                               WebhookCounts& counts, Time now) {
  if (http::without_query(request.url) != "/webhook") return text_reply(404, "not found; webhooks go to /webhook");
  if (request.method != "POST") {
    http::Response refusal = text_reply(405, "this route takes only POST");
    refusal.headers.emplace_back("Allow", "POST");
    return refusal;
  }
  const Answer given = answer(request, secret, monitor, now);
  ++counts[given.result];
  return text_reply(given.status, given.text);
}

}  // namespace runnerwatch::web
