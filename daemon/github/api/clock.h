#pragma once

#include "http/message.h"

namespace runnerwatch::github {

// How far GitHub's clock is ahead of ours, given the last estimate and a reply's Date header.
// The estimate moves only when the reply contradicts it, and errs low, so that no wait is overstated.
Duration clock_lead(Duration estimate, const http::Response& response, Time sent, Time received);

// When the token expires, on GitHub's clock, if the reply says.
std::optional<Time> token_expiry(const http::Response& response, Time github_now);

}  // namespace runnerwatch::github
