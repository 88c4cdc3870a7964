#pragma once

#include <boost/json/object.hpp>

#include "cli/terminal.h"
#include "config/config.h"

namespace runnerwatch::cli {

// The running daemon's answer. It is asked with the admin token, if that can be read. Throws Refusal.
boost::json::object ask_daemon(const config::Config& config, const std::string& method, const std::string& path,
                               std::string body = "");
std::string url_of_daemon(const config::Config& config);
bool daemon_answers(const config::Config& config);

// The answer to a GET, of the daemon at this http or https address.
boost::json::object ask_daemon_at(const config::Config& config, const std::string& url, const std::string& path);

}  // namespace runnerwatch::cli
