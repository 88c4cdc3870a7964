#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "base/json_line.h"
#include "base/text.h"
#include "cli/ask_daemon.h"
#include "cli/ask_prometheus.h"
#include "cli/commands.h"
#include "cli/explanation_text.h"
#include "cli/read_once.h"
#include "web/explanation.h"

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

int print_explanation(const boost::json::object& explanation, ExplainFormat format) {
  const std::string text = explanation_text(explanation, format.every_job, Style::of_stdout());
  fmt::print("{}", format.as_json ? json_line(explanation) : text);
  return 0;
}

}  // namespace

int explain(config::Config config, const github::RunLink& link, ExplainFormat format) {
  // No wait is too short to be explained.
  config.monitor.policy.look_for_cause_after = 0s;
  return read_once(config, github::one_run(link.focus), [&](core::Monitor& monitor, Time now) {
    monitor.conclude(now);
    const fleet::Repo& repo = monitor.fleet().repos.begin()->second;
    const github::Inquiry& inquiry =
        *monitor.inquiries().ask(repo, link.focus, github::Inquiry::Asker::owner_of_token, now).inquiry;
    if (!inquiry.has_the_jobs())
      return fail(could_not_see, why_unread(inquiry.failure(), link, config.monitor.github.api_url));
    if (const auto& failure = inquiry.failure_of_annotations())
      complain(fmt::format("annotations couldn't be read: {}. {}", failure->message, failure->remedy));
    const fleet::Survey survey = monitor.survey(now);
    const auto evidence = evidence_for(detect::explain(survey, inquiry.dossier(), {}), config, now);
    return print_explanation(web::explanation_json(survey, inquiry, evidence), format);
  });
}

int explain_through(const config::Config& config, std::string daemon, const github::RunLink& link,
                    ExplainFormat format) {
  if (!contains(daemon, "://")) daemon.insert(0, "http://");
  const auto url = http::parse_url(daemon);
  if (!url || !url->query.empty()) return fail(EX_USAGE, "--daemon: not an address; write http://HOST:PORT");
  daemon.erase(daemon.find_last_not_of('/') + 1);
  try {
    return print_explanation(ask_daemon_at(config, daemon, "/api/v1/explain?url=" + http::encode_path(link.address())),
                             format);
  } catch (const Refusal& refusal) {
    return fail(refusal.code == 1 ? could_not_see : refusal.code, refusal.what());
  } catch (const std::logic_error&) {
    return fail(EX_UNAVAILABLE, fmt::format("what answers at {} is not this version of runnerwatch", daemon));
  }
}

}  // namespace runnerwatch::cli
