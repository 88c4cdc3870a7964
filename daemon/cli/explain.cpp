#include <map>

#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "base/json_line.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/explanation_text.h"
#include "cli/read_once.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

json::object to_json(const detect::Explanation& explanation) {
  json::array jobs;
  std::map<std::string, std::size_t> causes;
  for (const auto& [job, cause, blame, meaning, queue] : explanation.jobs) {
    ++causes[cause];
    jobs.push_back(
        json::object{{"id", job->id},
                     {"name", job->name},
                     {"runner", job->runner_name.empty() ? json::value() : json::value(job->runner_name)},
                     {"runner_version", job->runner_version ? json::value(job->runner_version->text()) : json::value()},
                     {"cause", cause},
                     {"blame", name_of(blame)},
                     {"reason", meaning},
                     {"advice", queue ? json::value(queue->advice) : json::value()},
                     {"url", job->url}});
  }
  return {{"verdict", explanation.verdict},
          {"jobs", std::move(jobs)},
          {"causes", json::object(causes.begin(), causes.end())}};
}

std::string why_unread(const fleet::Fleet& fleet, const github::RunLink& link, const std::string& api_url) {
  const auto& failure = fleet.repos.begin()->second.health.failure;
  if (!failure) return "the run couldn't be read within GitHub's rate limit";
  const bool other_server = !contains(api_url, link.host) && link.host != "www.github.com";
  if (other_server && link.host != "github.com") {
    return fmt::format("{}. The link is for {}, but requests go to {}; if they differ, pass --api-url.",
                       failure->message, link.host, api_url);
  }
  return fmt::format("{}. {}", failure->message, failure->remedy);
}

}  // namespace

int explain(config::Config config, const github::RunLink& link, bool as_json, bool every_job) {
  // No run is too old to be explained, and no wait too short.
  config.monitor.policy.detect.failure_window = 20 * 365 * one_day;
  config.monitor.policy.look_for_cause_after = 0s;
  return read_once(config, github::one_run(link.focus), [&](core::Monitor& monitor, Time now) {
    monitor.conclude(now);
    const fleet::Survey survey = monitor.survey(now);
    const fleet::Fleet& fleet = survey.fleet;
    if (fleet.runs.empty() || !fleet.runs.begin()->second.health.up()) {
      return fail(could_not_see, why_unread(fleet, link, config.monitor.github.api_url));
    }
    const detect::Explanation explanation = detect::explain(survey, fleet.runs.begin()->second);
    if (const auto& failure = fleet.scopes.begin()->second.annotations.failure) {
      complain(fmt::format("annotations couldn't be read: {}. {}", failure->message, failure->remedy));
    }
    fmt::print("{}", as_json ? json_line(to_json(explanation))
                             : explanation_text(explanation, fleet.versions.latest, every_job, Style::of_stdout()));
    return 0;
  });
}

}  // namespace runnerwatch::cli
