#pragma once

#include <memory>
#include <string>
#include <variant>

#include "alert/announcer.h"
#include "http/message.h"

namespace runnerwatch::notify {

struct SlackOptions {
  std::string webhook_url;
};

struct WebhookOptions {
  std::string url;
  std::string secret;  // Empty for no signature.
};

struct ReceiverOptions {
  std::string name;
  alert::Route route;
  std::variant<SlackOptions, WebhookOptions> kind;
};

struct Verdict {
  enum class Kind { delivered, retry, refused };

  Kind kind = Kind::delivered;
  std::string reason;  // For the log; never holds the URL.
};

// Renders a request and judges the reply. Queueing and retries are the Outbox's.
class Receiver {
 public:
  virtual ~Receiver() = default;

  virtual http::Request render(const alert::Delivery& delivery, Time now) const = 0;
  virtual Verdict judge(const http::Response& response) const = 0;
  // The least time between two requests.
  virtual Duration spacing() const { return {}; }
};

std::unique_ptr<Receiver> make_receiver(const SlackOptions& options);
std::unique_ptr<Receiver> make_receiver(const WebhookOptions& options);

// By HTTP's usual meanings: a time-out, a limit or a server's error may pass; other refusals won't.
Verdict::Kind verdict_for_status(int status);

}  // namespace runnerwatch::notify
