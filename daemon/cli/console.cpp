#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "base/json_line.h"
#include "base/text.h"
#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"

namespace runnerwatch::cli {

int console(const config::Config& config, bool as_json) {
  const boost::json::object link = ask_daemon(config, "POST", "/api/v1/login-links");
  const std::string local = url_of_daemon(config);
  const std::string url = (link.at("external_url").is_null() ? local : cell(link, "external_url")) + cell(link, "path");
  if (as_json) {
    fmt::print("{}", json_line({{"url", url}, {"expires_at", link.at("expires_at")}}));
    return 0;
  }
  fmt::print("{}\n", url);
  std::fflush(stdout);
  fmt::print(stderr, "Open it within 10 minutes. It works once, and logs that browser in for 30 days.\n");
  if (url.starts_with(local) && config.listen.is_loopback())
    fmt::print(stderr, "From another machine, first run there: ssh -L {0}:{1} THIS-MACHINE\n", config.listen.port,
               config.listen.text());
  return 0;
}

}  // namespace runnerwatch::cli
