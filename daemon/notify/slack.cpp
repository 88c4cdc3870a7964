#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "notify/receiver.h"
#include "notify/slack_message.h"

namespace runnerwatch::notify {
namespace {

class Slack final : public Receiver {
 public:
  explicit Slack(SlackOptions options) : options_(std::move(options)) {}

  http::Request render(const alert::Delivery& delivery, Time now) const override {
    return {"POST",
            options_.webhook_url,
            {{"Content-Type", "application/json; charset=utf-8"}},
            boost::json::serialize(slack_message(delivery, now))};
  }

  Verdict judge(const http::Response& response) const override {
    // Slack's errors are words such as "no_service". Another body could repeat the secret URL.
    const bool is_error_word = !response.body.empty() && response.body.size() < 64 &&
                               response.body.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
    Verdict verdict{verdict_for_status(response.status), fmt::format("Slack answered {}", response.status)};
    if (is_error_word) verdict.reason += fmt::format(" ({})", response.body);
    if (verdict.kind == Verdict::Kind::refused) {
      verdict.reason += "; check that the incoming webhook still exists and that its channel isn't archived";
    }
    return verdict;
  }

  Duration spacing() const override { return 1s; }

 private:
  SlackOptions options_;
};

}  // namespace

std::unique_ptr<Receiver> make_receiver(const SlackOptions& options) { return std::make_unique<Slack>(options); }

}  // namespace runnerwatch::notify
