#include <fmt/format.h>
#include <sysexits.h>

#include "base/json_fields.h"
#include "base/json_line.h"
#include "cli/ask_daemon.h"
#include "cli/commands.h"
#include "cli/read_once.h"
#include "cli/screens.h"
#include "detect/explanation.h"
#include "web/routes.h"

namespace runnerwatch::cli {
namespace {

std::string why_unread(const std::optional<fleet::Failure>& failure, const github::RunLink& link,
                       const std::string& api_url) {
  if (!failure) return "the run couldn't be read within GitHub's rate limit";
  const bool other_server = !contains(api_url, link.host) && link.host != "www.github.com";
  if (other_server && link.host != "github.com") {
    return fmt::format("{}. The link is for {}, but requests go to {}; if they differ, pass --api-url.",
                       failure->message, link.host, api_url);
  }
  return fmt::format("{}. {}", failure->message, failure->remedy);
}

// For the jobs that lost their runners. It says so if Prometheus can't be asked.
fleet::HostEvidences evidence_for(const detect::Explanation& explanation, const config::Config& config, Time now) {
  const fleet::Policy& policy = config.monitor.policy;
  machines::Losses losses;
  Time latest = long_ago;
  for (const detect::ExplainedJob& each : explanation.jobs) {
    if (!detect::may_show_on_its_machine(*each.job, each.verdict) || losses.size() == machines::Round::most_runners)
      continue;
    latest = std::max(latest, (losses[each.job->runner_name] = fleet::window_of_lost_job(policy, *each.job)).to);
  }
  if (losses.empty() || config.monitor.machines.url.empty()) return {};
  const machines::Round round = ask_prometheus(
      {config.monitor.machines, std::move(losses), std::min(now, latest + machines::time_to_learn(policy))}, config);
  if (const auto& failure = round.failure())
    complain(fmt::format("the runners' machines couldn't be looked at: {}. {}", failure->message, failure->remedy));
  return round.evidence();
}

int print_explanation(const boost::json::object& explanation, const Arguments& arguments) {
  const std::string text = arguments.as_markdown
                               ? text_at(explanation, "markdown")
                               : explanation_text(explanation, arguments.every_job, Style::of_stdout());
  fmt::print("{}", arguments.as_json ? json_line(explanation) : text);
  return 0;
}

int explain_from_github(config::Config config, const github::RunLink& link, const Arguments& arguments) {
  // No wait is too short to be explained.
  config.monitor.policy.look_for_cause_after = 0s;
  return read_once(config, github::one_run(link.focus), [&](core::Monitor& monitor, Time now) {
    monitor.conclude(now);
    const fleet::Repo& repo = monitor.fleet().repos.begin()->second;
    const github::Inquiry& inquiry =
        *monitor.inquiries().ask(repo, link.focus, github::Inquiry::Asker::command, now).inquiry;
    if (!inquiry.has_the_jobs())
      return fail(could_not_see, why_unread(inquiry.failure(), link, config.monitor.github.api_url));
    if (const auto& failure = inquiry.failure_of_annotations())
      complain(fmt::format("annotations couldn't be read: {}. {}", failure->message, failure->remedy));
    const fleet::Overview overview = monitor.overview(now);
    const auto evidence = evidence_for(detect::explain(overview, inquiry.gathered(), {}), config, now);
    return print_explanation(web::explanation_json(overview, inquiry, evidence, {}), arguments);
  });
}

int explain_through_daemon(const config::Config& config, const github::RunLink& link, const Arguments& arguments) {
  std::string daemon = *arguments.daemon;
  if (!contains(daemon, "://")) daemon.insert(0, "http://");
  const auto url = http::parse_url(daemon);
  if (!url || !url->query.empty()) return fail(EX_USAGE, "--daemon: not an address; write http://HOST:PORT");
  daemon.erase(daemon.find_last_not_of('/') + 1);
  try {
    return print_explanation(ask_daemon_at(config, daemon, "/api/v1/explain?url=" + http::encode_path(link.address())),
                             arguments);
  } catch (const Refusal& refusal) {
    return fail(refusal.code == 1 ? could_not_see : refusal.code, refusal.what());
  } catch (const std::logic_error&) {
    return fail(EX_UNAVAILABLE, fmt::format("what answers at {} is not this version of runnerwatch", daemon));
  }
}

}  // namespace

int explain(const Arguments& arguments) {
  const auto link = github::parse_run_link(arguments.operand);
  if (!link) {
    return fail(EX_USAGE,
                "that is not the address of a run, a job or a pull request; it looks like "
                "https://github.com/OWNER/REPO/actions/runs/ID");
  }
  if (arguments.daemon) return explain_through_daemon(arguments.locate_daemon(), *link, arguments);
  Arguments for_its_repo = arguments;
  for_its_repo.flags.repos = {link->repo};
  return explain_from_github(for_its_repo.load(config::Purpose::explain), *link, arguments);
}

}  // namespace runnerwatch::cli
