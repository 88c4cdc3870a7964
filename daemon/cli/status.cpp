#include <fmt/format.h>

#include "base/json_line.h"
#include "cli/ask_daemon.h"
#include "cli/commands.h"
#include "cli/overview.h"

namespace runnerwatch::cli {

int status(const config::Config& config, bool as_json) {
  const boost::json::object status = ask_daemon(config, "GET", "/api/v1/status");
  const Style style = Style::of_stdout();
  fmt::print("{}", as_json ? json_line(status)
                           : overview(status, !status.at("can_see").as_bool(), style) + freshness(status, style));
  return 0;
}

}  // namespace runnerwatch::cli
