#pragma once

#include "alert/stories/delivery.h"
#include "base/command.h"
#include "notify/options.h"

namespace runnerwatch::notify {

// What a receiver keeps of one incident from message to message. It is stored, so it must hold no secret.
using Notes = std::map<std::string, std::string>;

struct Item {
  const alert::Delivery& delivery;
  Notes& notes;
};

// What goes into one request: one item, unless the receiver's sending rules allow more.
using Batch = std::vector<Item>;

inline std::vector<const alert::Delivery*> deliveries_in(const Batch& batch) {
  return list_of(batch, [](const Item& item) { return &item.delivery; });
}

struct Outcome {
  enum class Kind { delivered, retry, refused };

  Kind kind = Kind::delivered;
  std::string reason;  // With the remedy, if it is a refusal. Never holds a secret.
};

// How a receiver wants to be sent to.
struct SendingRules {
  bool hears_stories = false;               // Else it is told of each incident.
  Duration spacing{};                       // The least time between two requests.
  std::optional<std::size_t> digest_above;  // News of more incidents than this goes as one batch.
  std::optional<Duration> refresh_every;
  std::size_t refreshes_at_once = 1;
  bool holds_open = false;           // It shows an alert until it is told of its end.
  bool pages = false;                // Each message can wake someone, so none is sent to remind, or about what is over.
  bool edits_first_message = false;  // For each incident that it has notes on.
  bool may_reword_retries = false;   // It is given no delivery id, so a retry can carry newer facts.
  // With a limit, a failure is taken to be that of the one delivery, and other incidents don't wait for it.
  std::optional<int> most_attempts;
  std::size_t at_once = 1;  // Only with `most_attempts`.
};

// Renders a request and judges the reply. Queueing and retries are the Outbox's.
class Receiver {
 public:
  using Action = std::variant<http::Request, Command>;

  virtual ~Receiver() = default;

  virtual SendingRules sending_rules() const { return {}; }
  virtual Action render(const Batch& batch, Time now) = 0;
  // By HTTP's usual meanings, unless overridden. It may change the batch's notes.
  virtual Outcome judge(const http::Response& response, const Batch& batch);
  // Who hears it. When that changes, they are told of all that is open. Only a digest of it is stored.
  virtual std::string destination() const = 0;
  // Tells the instances of one receiver apart, in the state and in errors.
  virtual std::string instance() const { return {}; }
};

// A time-out, a limit or a server's error may pass. Other refusals won't, and come with the remedy.
Outcome outcome_for(const http::Response& response, std::string_view who, std::string_view remedy,
                    std::string_view detail = "");

// A query is taken for a credential, which can change while the listeners stay.
inline std::string listeners_at(const std::string& url) { return std::string(http::without_query(url)); }

http::Request post_json(std::string url, const boost::json::value& body, http::Headers headers = {});

}  // namespace runnerwatch::notify
