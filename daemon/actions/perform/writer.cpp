#include "actions/perform/writer.h"

#include "base/bounded_json.h"
#include "base/secrets.h"
#include "github/api/decode.h"
#include "github/api/fetch.h"
#include "github/api/reply.h"

namespace runnerwatch::actions {
namespace {

// GitHub allows 80 and 500, and counts the account's use of its web site too.
constexpr std::size_t writes_a_minute = 60;
constexpr std::size_t writes_an_hour = 400;

}  // namespace

void Writer::configure(const std::string& api_url, const github::Credential& credential, Duration interval) {
  if (api_url != api_url_ || credential != credential_) logins_.clear();
  api_url_ = api_url;
  credential_ = credential;
  interval_ = interval;
}

void Writer::request(const std::string& account, http::Request request, Then then) {
  pending_ = {account, std::move(request), std::move(then)};
}

void Writer::forget_request() {
  pending_.reset();
  ++forgotten_;
}

Time Writer::next_write() const {
  Time next =
      writes_.empty() ? paused_until_ : std::max(paused_until_, writes_.back() + std::min<Duration>(interval_, 1s));
  for (const auto& [most, span] : {std::pair<std::size_t, Duration>{writes_a_minute, 1min}, {writes_an_hour, 1h}}) {
    if (writes_.size() >= most) next = std::max(next, writes_[writes_.size() - most] + span);
  }
  return next;
}

Time Writer::next_wake() const {
  if (!pending_ || is_logging_in_) return never;
  return pending_->request.method == "GET" ? paused_until_ : next_write();
}

std::optional<std::string> Writer::token_for(Time now, Duration github_clock_lead, Calls& calls) {
  if (!credential_.app) return credential_.token;
  std::shared_ptr<github::AppLogin>& login = logins_[pending_->account];
  if (!login) login = std::make_shared<github::AppLogin>(api_url_, *credential_.app, pending_->account);
  if (login->due_at() <= now) {
    is_logging_in_ = true;
    calls.reads.push_back({login->request(now, github_clock_lead),
                           [this, login, github_clock_lead](const http::Result& result, Time at) {
                             is_logging_in_ = false;
                             login->take(result, at, github_clock_lead, interval_);
                           },
                           "the App that acts needs a token"});
    return std::nullopt;
  }
  if (login->has_token(now)) return login->token();
  const Reply failure{.error = login->failure() ? login->failure()->message : "the App has no token",
                      .was_not_sent = true};
  std::exchange(pending_, {})->then(failure, now);
  return std::nullopt;
}

Reply Writer::reply_in(const http::Result& result, const std::string& token, Time now) {
  if (const auto* error = std::get_if<http::Error>(&result))
    return {.error = error->message, .was_not_sent = error->was_not_sent};
  const auto& response = std::get<http::Response>(result);
  if (github::is_web_page(response)) return {.error = "a web page answered in place of GitHub"};
  Reply reply{response.status, parse_bounded_or_null(response.body), "", github::is_rate_limit(response)};
  if (reply.was_not_sent) paused_until_ = now + std::min<Duration>(http::retry_after(response, now).value_or(1min), 1h);
  if (response.status / 100 == 2) return reply;
  reply.lacks_permission = github::lacks_permission(response);
  const std::string said = github::decode_error_message(response.body);
  reply.error =
      fmt::format("GitHub answered {}{}", response.status,
                  said.empty() || contains(said, token) ? "" : " (" + excerpt_without_secrets(said, 200) + ")");
  return reply;
}

void Writer::advance(Time now, Duration github_clock_lead, Calls& calls) {
  if (now < next_wake()) return;
  const auto token = token_for(now, github_clock_lead, calls);
  if (!token) return;
  Pending pending = *std::exchange(pending_, {});
  http::Request& request = pending.request;
  const bool writes = request.method != "GET";
  if (writes) count_write(now);
  while (writes_.size() > writes_an_hour) writes_.pop_front();
  request.url.insert(0, api_url_);
  request.headers = github::api_headers(*token);
  if (!request.body.empty()) request.headers.emplace_back("Content-Type", "application/json");
  const auto take = [this, token = *token, then = std::move(pending.then), forgotten = forgotten_](
                        const http::Result& result, Time at) {
    if (forgotten == forgotten_) then(reply_in(result, token, at), at);
  };
  (writes ? calls.writes : calls.reads)
      .push_back({std::move(request), take, writes ? "an action" : "an action needs fresh evidence"});
}

}  // namespace runnerwatch::actions
