#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "app/driver.h"
#include "app/logging.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/overview.h"
#include "cli/terminal.h"
#include "web/status.h"

namespace runnerwatch::cli {
namespace {

constexpr int could_not_see = 3;

// A repository that the token may not read is named, and holds nothing back. Any other gap could hide a fault.
bool has_gaps(const fleet::Survey& survey) {
  return std::ranges::any_of(survey.sources, [](const fleet::Source& source) {
    const bool part_failed =
        std::ranges::any_of(source.unread, [](const fleet::Unread& part) { return !part.failure.is_refusal(); });
    return part_failed || source.health.failure || (source.essential() && !source.read_once);
  });
}

int exit_code(const core::Monitor& monitor, Time now) {
  int worst = 0;
  for (const alert::Incident* incident : monitor.incidents()) {
    if (incident->finding.key.kind == "monitor_blind") return could_not_see;
    worst = std::max(worst, static_cast<int>(incident->finding.severity));
  }
  return worst == 0 && (has_gaps(monitor.survey(now)) || monitor.poller().left_unread()) ? could_not_see : worst;
}

}  // namespace

int check(config::Config config, bool as_json) {
  app::stop_logging();
  config.monitor.policy.single_reading = true;
  config.monitor.receivers.clear();

  net::Loop loop;
  Progress progress;
  const app::Driver driver(loop, config, [&](const core::Monitor& monitor) {
    progress.show("Reading GitHub: " + count_of(monitor.poller().replies(), "reply", "replies"));
    if (monitor.finished()) loop.stop();
  });
  loop.run();
  progress.clear();

  const core::Monitor& monitor = driver.monitor();
  const boost::json::object status = web::status_json(monitor, loop.now());
  const int code = exit_code(monitor, loop.now());
  fmt::print("{}", as_json ? boost::json::serialize(status) + "\n"
                           : overview(status, code == could_not_see, Style::of_stdout()));
  if (monitor.poller().left_unread()) complain("some reads were left out, to keep within GitHub's rate limit");
  // Also on standard error, which is what a script's author will be looking at.
  for (const alert::Incident* incident : monitor.incidents()) {
    if (incident->finding.key.kind == "monitor_blind" && !stdout_is_terminal()) complain(incident->finding.summary);
  }
  return code;
}

}  // namespace runnerwatch::cli
