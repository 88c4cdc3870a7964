#include <fmt/format.h>
#include <unistd.h>

#include "base/json_line.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {

int check_config(const Arguments& arguments) {
  const config::Config config = arguments.load(config::Purpose::watch);
  std::vector<std::string> watched = config.monitor.policy.watched();
  std::vector<std::string> receivers;
  std::ranges::transform(config.monitor.receivers, std::back_inserter(receivers), &notify::ReceiverOptions::name);
  const std::string file = printable(config.file.string());
  for (const notify::ReceiverOptions& receiver : config.monitor.receivers) {
    const auto* exec = std::get_if<notify::ExecOptions>(&receiver.kind);
    if (exec && contains(exec->command.front(), "/") && access(exec->command.front().c_str(), X_OK) != 0)
      complain(fmt::format("warning: the command of {}, {}, can't be run here", receiver.name, exec->command.front()));
  }
  for (const notify::ReceiverOptions& receiver : config.monitor.receivers) {
    for (const std::string& glob : receiver.route.scopes) {
      const auto matches = [&](const std::string& scope) {
        return matches_glob(glob, scope) || matches_glob(glob, fleet::owner_of(scope));
      };
      if (std::ranges::none_of(watched, matches))
        complain(fmt::format("warning: {} is to hear of the scope {}, which isn't watched", receiver.name, glob));
    }
  }
  if (arguments.as_json) {
    namespace json = boost::json;
    return print_json({{"file", text_or_null(file)},
                       {"api_url", config.monitor.github.api_url},
                       {"watch", json::array(watched.begin(), watched.end())},
                       {"receivers", json::array(receivers.begin(), receivers.end())},
                       {"listen", config.listen.text()}});
  }
  fmt::print("{} is valid.\n  Watches:  {}, through {}\n  Alerts:   {}\n  Listens:  {}\n",
             file.empty() ? "The configuration" : file, join(watched, ", "), config.monitor.github.api_url,
             receivers.empty() ? "nobody; set SLACK_WEBHOOK_URL or alerts.receivers" : join(receivers, ", "),
             config.listen.text());
  return 0;
}

}  // namespace runnerwatch::cli
