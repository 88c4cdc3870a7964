#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "http/message.h"
#include "sim/app.h"
#include "sim/routes.h"
#include "sim/world.h"

namespace runnerwatch::sim {

inline const std::string token = "ghp_simulated0123456789abcdefghijklmnop";
inline const std::string write_token = "ghp_maywrite0123456789abcdefghijklmnopq";

// The front of the simulated GitHub: credentials, the limits, ETags and injected faults.
class GitHub {
 public:
  struct Logged {
    Time at;
    std::string path;
    int status = 0;
  };

  explicit GitHub(World& world) : world_(world) {}

  http::Response answer(const http::Request& request);

  http::Response answer_for_log(const http::Request& request);

  // Requests whose path ends so, with this status if one is given.
  std::size_t count(std::string_view path_end, std::optional<int> status = {}) const;
  // Answers the requests whose path contains `part` with this reply, until `fault` is cleared.
  void fail(std::string part, http::Response reply);

  std::string api_url = "https://api.github.test";
  std::string log_store_url = "https://logs.github.test";
  std::vector<http::Request> log_store_requests;
  std::string accepted_token = token;
  std::optional<int> hourly_limit = 5000;
  int used = 0;
  std::map<std::string, int> other_accounts;  // What each one's token has used.
  App app;
  std::string token_expiration;  // The header's value.
  Duration reply_time{};         // If it is given, the secondary limits apply.
  bool sends_etags = true;
  std::function<std::optional<http::Response>(const Target&)> fault;
  std::vector<Logged> log;
  std::vector<Logged> writes;  // Each path follows its method.
  // Whether a write that has taken effect is answered with 502.
  std::function<bool()> loses_answer;

 private:
  http::Response admit(const http::Request& request, const Target& target);
  http::Response conditional(const http::Request& request, const Target& target) const;
  bool passes_a_secondary_limit() const;
  http::Response take_write(const http::Request& request, const Target& target);

  World& world_;
  Time reset_ = long_ago;
};

}  // namespace runnerwatch::sim
