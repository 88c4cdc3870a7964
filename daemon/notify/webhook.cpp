#include <array>
#include <span>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "notify/receiver.h"

namespace runnerwatch::notify {
namespace {

std::string signature(const std::string& secret, const std::string& body) {
  std::array<unsigned char, 32> digest{};
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data(), nullptr);
  return fmt::format("sha256={:02x}", fmt::join(digest, ""));
}

class Webhook final : public Receiver {
 public:
  explicit Webhook(WebhookOptions options) : options_(std::move(options)) {}

  http::Request render(const alert::Delivery& delivery, Time /*now*/) const override {
    const boost::json::object event{{"version", 1},
                                    {"delivery_id", delivery.id},
                                    {"event", name_of(delivery.event)},
                                    {"incident", to_json(delivery.incident)}};
    http::Request request{"POST", options_.url, {{"Content-Type", "application/json"}}, boost::json::serialize(event)};
    if (!options_.secret.empty()) {
      request.headers.emplace_back("X-Runnerwatch-Signature-256", signature(options_.secret, request.body));
    }
    return request;
  }

  Verdict judge(const http::Response& response) const override {
    const Verdict::Kind kind = verdict_for_status(response.status);
    return {kind, fmt::format("it answered {}{}", response.status,
                              kind == Verdict::Kind::refused ? "; check its url and secret_file" : "")};
  }

 private:
  WebhookOptions options_;
};

}  // namespace

std::unique_ptr<Receiver> make_receiver(const WebhookOptions& options) { return std::make_unique<Webhook>(options); }

}  // namespace runnerwatch::notify
