#pragma once

#include <map>
#include <string>

#include "http/message.h"
#include "sim/world.h"

namespace runnerwatch::sim {

struct Target {
  std::string api_url;
  std::string log_store_url;
  std::string path;
  std::map<std::string, std::string> query;
};

// The REST API's answer to an admitted GET.
http::Response route(const World& world, const Target& target);

http::Response error_reply(int status, const std::string& message);

}  // namespace runnerwatch::sim
