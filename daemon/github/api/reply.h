#pragma once

#include "fleet/facts/health.h"
#include "github/api/read.h"
#include "http/message.h"

// What a reply tells besides its content: why it failed and what the operator can do, and GitHub's time.
namespace runnerwatch::github {

bool is_rate_limit(const http::Response& response);
// A write gets a 403 for other reasons too, and only the message tells them apart.
bool lacks_permission(const http::Response& response);
// A 200 from something that stands in for the API, whose headers say nothing of GitHub.
bool is_web_page(const http::Response& response);

fleet::Failure failure_of(const http::Error& error);
fleet::Failure failure_of(const http::Response& response, Endpoint endpoint, const std::string& path,
                          const std::string& token);
fleet::Failure bad_reply(const std::string& path, std::string_view cause);

// How far GitHub's clock is ahead of ours, given the last estimate and a reply's Date header.
// The estimate moves only when the reply contradicts it, and errs low, so that no wait is overstated.
Duration clock_lead(Duration estimate, const http::Response& response, Time sent, Time received);

// When the token expires, on GitHub's clock, if the reply says.
std::optional<Time> token_expiry(const http::Response& response, Time github_now);

}  // namespace runnerwatch::github
