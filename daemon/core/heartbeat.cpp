#include "core/heartbeat.h"

#include <spdlog/spdlog.h>

namespace runnerwatch::core {
namespace {

bool sees_everything(const fleet::Overview& overview) {
  const Duration too_late = overview.fleet.policy.detect.blind_after;
  return std::ranges::all_of(overview.visibility.sources(), [&](const fleet::SourceView& source) {
    return !source.essential() ||
           (source.sight != fleet::Sight::blind && (!source.read_once || source.late_by < too_late));
  });
}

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
  std::string error;
  if (const auto* response = std::get_if<http::Response>(&result); !response) {
    error = std::get<http::Error>(result).message;
  } else if (response->status / 100 != 2) {
    error = fmt::format("it answered {}", response->status);
  }
  if (!error.empty() && error != error_) spdlog::warn("can't ping heartbeat_url: {}", error);
  if (error.empty() && !error_.empty()) spdlog::info("pinging heartbeat_url again");
  error_ = std::move(error);
}

}  // namespace runnerwatch::core
