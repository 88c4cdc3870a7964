#include "core/other_sites.h"

#include <spdlog/spdlog.h>

#include "github/api/decode.h"

namespace runnerwatch::core {
namespace {

std::string error_in(const http::Result& failed) {
  const auto* response = std::get_if<http::Response>(&failed);
  return response ? fmt::format("it answered {}", response->status) : std::get<http::Error>(failed).message;
}

bool sees_everything(const fleet::Overview& overview) {
  const Duration too_late = overview.fleet.policy.detect.blind_after;
  return std::ranges::all_of(overview.visibility.sources(), [&](const fleet::SourceView& source) {
    return !source.essential() ||
           (source.sight != fleet::Sight::blind && (!source.read_once || source.late_by < too_late));
  });
}

constexpr int intervals_between_reads = 2;

}  // namespace

std::optional<http::Call> Heartbeat::ping_if_due(const std::string& url, const fleet::Overview& overview) {
  if (url.empty()) error_.clear();
  const bool due = !url.empty() && !in_flight_ && overview.now - pinged_at_ >= overview.fleet.policy.interval;
  if (!due || !sees_everything(overview)) return std::nullopt;
  pinged_at_ = overview.now;
  in_flight_ = true;
  return http::Call{{.url = url}, [this](const http::Result& result, Time) { take(result); }};
}

void Heartbeat::take(const http::Result& result) {
  in_flight_ = false;
  const auto* response = std::get_if<http::Response>(&result);
  std::string error = response && response->status / 100 == 2 ? "" : error_in(result);
  if (!error.empty() && error != error_) spdlog::warn("can't ping heartbeat_url: {}", error);
  if (error.empty() && !error_.empty()) spdlog::info("pinging heartbeat_url again");
  error_ = std::move(error);
}

void observe_status_page(fleet::StatusPage& page, const http::Result& result, Time now) {
  const auto* response = std::get_if<http::Response>(&result);
  if (!response || response->status != 200) {
    page.error = error_in(result);
    return;
  }
  try {
    std::string trouble = github::decode_trouble_of_actions(response->body);
    const Time trouble_seen_at = trouble.empty() ? page.trouble_seen_at : now;
    page = {.trouble = std::move(trouble),
            .trouble_since = page.trouble.empty() ? now : page.trouble_since,
            .trouble_seen_at = trouble_seen_at,
            .read_at = now};
  } catch (const github::DecodeError& error) {
    page.error = fmt::format("{}; give the address of the page, or of its summary.json", error.what());
  }
}

std::optional<http::Call> StatusPageReader::read_if_due(const std::string& url, fleet::Observer& observer, Time now) {
  if (std::exchange(url_, url) != url) observer.take_status_page({});
  if (url.empty() || in_flight_ || now - asked_at_ < intervals_between_reads * observer.fleet().policy.interval)
    return std::nullopt;
  asked_at_ = now;
  in_flight_ = true;
  const auto take = [this, url, &observer](const http::Result& result, Time at) {
    in_flight_ = false;
    if (url != url_) return;
    fleet::StatusPage page = observer.fleet().status_page;
    const std::string before = page.error;
    observe_status_page(page, result, at);
    if (!page.error.empty() && page.error != before) spdlog::warn("can't read status_url: {}", page.error);
    if (page.error.empty() && !before.empty()) spdlog::info("reading status_url again");
    observer.take_status_page(std::move(page));
  };
  return http::Call{{.url = url}, take};
}

}  // namespace runnerwatch::core
