#pragma once

#include "fleet/facts/health.h"
#include "github/api/read.h"
#include "http/message.h"

// Why a read failed and what to do about it, in words for the operator.
namespace runnerwatch::github {

bool is_rate_limit(const http::Response& response);
// A 200 from something that stands in for the API, whose headers say nothing of GitHub.
bool is_web_page(const http::Response& response);

fleet::Failure failure_of(const http::Error& error);
fleet::Failure failure_of(const http::Response& response, Endpoint endpoint, const std::string& path,
                          const std::string& token);
fleet::Failure bad_reply(const std::string& path, std::string_view cause);

}  // namespace runnerwatch::github
