#include "github/api/app_login.h"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "crypto/crypto.h"
#include "github/api/fetch.h"
#include "github/api/reply.h"

namespace runnerwatch::github {
namespace {

constexpr int intervals_of_longest_back_off = 10;

constexpr std::size_t installations_per_page = 100;
constexpr int most_installation_pages = 100;

std::string web_token(const App& app, Time github_now) {
  const auto seconds = static_cast<std::int64_t>(unix_seconds(github_now));
  const boost::json::object claims{{"iat", seconds - 60}, {"exp", seconds + 540}, {"iss", app.id}};
  return crypto::jwt_rs256(app.private_key, boost::json::serialize(claims));
}

}  // namespace

AppLogin::AppLogin(std::string api_url, App app, std::string account)
    : api_url_(std::move(api_url)), app_(std::move(app)), account_(std::move(account)) {}

std::string AppLogin::path() const {
  return installation_ == 0 ? fmt::format("/app/installations?per_page={}&page={}", installations_per_page, page_)
                            : fmt::format("/app/installations/{}/access_tokens", installation_);
}

http::Request AppLogin::request(Time now, Duration github_clock_lead) {
  in_flight_ = true;
  signed_with_lead_ = github_clock_lead;
  return {installation_ == 0 ? "GET" : "POST", api_url_ + path(),
          api_headers(web_token(app_, now + github_clock_lead))};
}

void AppLogin::take(const http::Result& result, Time now, Duration github_clock_lead, Duration interval) {
  in_flight_ = false;
  due_at_ = now;
  const auto* response = std::get_if<http::Response>(&result);
  // The reply has only now shown that this machine's clock is wrong.
  if (response && response->status == 401 && std::chrono::abs(github_clock_lead - signed_with_lead_) > 30s) return;
  failure_ = response ? take_reply(*response, now, github_clock_lead) : failure_of(std::get<http::Error>(result));
  failures_ = failure_ ? failures_ + 1 : 0;
  if (!failure_) return;
  page_ = 1;
  // It may have been installed again, under a new id.
  if (failure_->is_refusal()) installation_ = 0;
  const auto asked_pause = response ? http::retry_after(*response, now) : std::nullopt;
  const bool limited = failure_->trouble == fleet::Trouble::rate_limited;
  due_at_ =
      now + asked_pause.value_or(limited ? back_off(1min, failures_, 16min)
                                         : back_off(interval, failures_, intervals_of_longest_back_off * interval));
}

std::optional<fleet::Failure> AppLogin::take_reply(const http::Response& response, Time now,
                                                   Duration github_clock_lead) {
  if (response.status == 401) {
    return fleet::Failure{fleet::Trouble::unauthorized,
                          fmt::format("GitHub refused the key of App {} with 401", app_.id),
                          "Check the App's id, and that private_key_file holds one of its current keys."};
  }
  if (response.status / 100 != 2) return failure_of(response, endpoint(), path(), "eyJ");
  try {
    if (installation_ != 0) {
      AccessToken granted = decode_access_token(response.body);
      // GitHub's times are whole seconds.
      const Duration life = std::max<Duration>(granted.expires - github_clock_lead - now, 2s);
      token_ = std::move(granted.token);
      expires_ = now + life;
      due_at_ = expires_ - std::min<Duration>(5min, life / 2);
      return std::nullopt;
    }
    const auto installations = decode_installations(response.body);
    const auto found = std::ranges::find(installations, account_, &Installation::account);
    if (found != installations.end()) installation_ = found->id;
    if (installation_ != 0 || (installations.size() == installations_per_page && ++page_ <= most_installation_pages))
      return std::nullopt;
    return fleet::Failure{fleet::Trouble::forbidden, fmt::format("App {} is not installed on {}", app_.id, account_),
                          "Install it there, from the App's settings page, or correct the name under watch."};
  } catch (const DecodeError& error) {
    return bad_reply(path(), error.what());
  }
}

bool AppLogin::discard_token(Time now) {
  if (now - discarded_at_ < 1min) return false;
  discarded_at_ = now;
  expires_ = due_at_ = long_ago;
  return true;
}

}  // namespace runnerwatch::github
