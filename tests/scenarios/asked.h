#pragma once

#include "http/url.h"
#include "scenarios/stored.h"

namespace runnerwatch::test {

// A daemon whose API is asked about what it has watched.
struct Asked : Stored {
  Asked() { options.policy.fill_history = {}; }
  boost::json::value json(const std::string& path) const { return boost::json::parse(get("/api/v1/" + path)); }

  boost::json::value explain(const std::string& url) {
    http::Response response = ask("GET", "/api/v1/explain?url=" + http::encode_path(url));
    for (; response.ask_again; run_for(300ms)) response = ask("GET", "/api/v1/explain?url=" + http::encode_path(url));
    return boost::json::parse(response.body);
  }
};

}  // namespace runnerwatch::test
