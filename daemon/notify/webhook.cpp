#include "crypto/crypto.h"
#include "notify/receiver.h"

namespace runnerwatch::notify {
namespace {

class Webhook final : public Receiver {
 public:
  explicit Webhook(WebhookOptions options) : options_(std::move(options)) {}

  Action render(const Batch& batch, Time /*now*/) override {
    http::Request request = post_json(options_.url, to_json(batch.front().delivery), options_.headers);
    if (!options_.secret.empty())
      request.headers.emplace_back("X-Runnerwatch-Signature-256", crypto::signature(options_.secret, request.body));
    return request;
  }

  std::string destination() const override { return listeners_at(options_.url); }

 private:
  WebhookOptions options_;
};

}  // namespace

Receivers WebhookOptions::make() const { return {std::make_shared<Webhook>(*this)}; }

}  // namespace runnerwatch::notify
