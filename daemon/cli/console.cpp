#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"

namespace runnerwatch::cli {

int console(const Arguments& arguments) {
  const config::Config config = arguments.locate_daemon();
  const boost::json::object link = ask_daemon(config, "POST", "/api/v1/login-links");
  const std::string local = url_of_daemon(config);
  const std::string url = (link.at("external_url").is_null() ? local : cell(link, "external_url")) + cell(link, "path");
  if (arguments.as_json) return print_json({{"url", url}, {"expires_at", link.at("expires_at")}});
  fmt::print("{}\n", url);
  std::fflush(stdout);
  fmt::print(stderr, "Open it within 10 minutes. It works once, and logs that browser in for 30 days.\n");
  if (url.starts_with(local) && config.listen.is_loopback())
    fmt::print(stderr, "From another machine, first run there: ssh -L {0}:{1} THIS-MACHINE\n", config.listen.port,
               config.listen.text());
  return 0;
}

}  // namespace runnerwatch::cli
