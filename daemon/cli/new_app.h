#pragma once

#include "config/config.h"

namespace runnerwatch::cli {

// Making a GitHub App through its manifest. Each step prints what to do, waits for up to an hour, and throws Refusal.

struct NewApp {
  github::App app;
  std::string page;
};

NewApp register_app(const config::Config& config, const std::vector<std::string>& actions, const http::Address& listen);

// `page` may be empty.
void await_installation(const config::Config& config, const std::string& page);

}  // namespace runnerwatch::cli
