#include <fmt/format.h>

#include "base/json_line.h"
#include "cli/commands.h"
#include "cli/read_once.h"
#include "cli/screens.h"
#include "web/routes.h"

namespace runnerwatch::cli {
namespace {

using fleet::SourceView;

// What the token may not read, and the result can do without, is only named. Any other gap could hide a fault.
bool has_gap(const SourceView& source) {
  return source.hides_something || (source.essential() && !source.read_once) ||
         std::ranges::any_of(source.unread, [](const fleet::Unread& part) { return !part.failure.is_refusal(); });
}

int exit_code(const core::Monitor& monitor, Time now) {
  int worst = 0;
  for (const alert::Incident* incident : monitor.incidents()) {
    if (incident->finding.key.kind == "monitor_blind") return could_not_see;
    worst = std::max(worst, static_cast<int>(incident->finding.severity));
  }
  // Whoever may list a run may read its jobs, so here even a refusal is a gap.
  const auto is_unread = [](const auto& run) { return !run.second.completed() && run.second.health.failure; };
  const bool partial = monitor.poller().reads_left() > 0 || std::ranges::any_of(monitor.fleet().runs, is_unread) ||
                       std::ranges::any_of(monitor.overview(now).visibility.sources(), has_gap);
  return worst == 0 && partial ? could_not_see : worst;
}

}  // namespace

int check(const Arguments& arguments) {
  return read_once(arguments.load(config::Purpose::watch), github::everything_once(),
                   [&](core::Monitor& monitor, Time now) {
                     monitor.conclude(now);
                     boost::json::object status = web::status_json(monitor, {}, now);
                     const int code = exit_code(monitor, now);
                     // A daemon would try the failed reads again, but this is all that a check will see.
                     if (code == could_not_see) {
                       status["can_see"] = false;
                       status["headline"] = "Could not see the whole fleet";
                       status["tone"] = "unknown";
                     }
                     fmt::print("{}", arguments.as_json ? json_line(status) : overview(status, Style::of_stdout()));
                     // Also on standard error, which is what a script's author will be looking at.
                     for (const alert::Incident* incident : monitor.incidents()) {
                       if (incident->finding.key.kind == "monitor_blind" && !stdout_is_terminal())
                         complain(incident->finding.summary);
                     }
                     return code;
                   });
}

}  // namespace runnerwatch::cli
