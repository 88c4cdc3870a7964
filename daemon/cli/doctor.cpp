#include "cli/doctor.h"

#include <fmt/format.h>

#include "base/json_line.h"
#include "cli/commands.h"
#include "cli/read_once.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

// The findings, gathered as text and as JSON at once.
class Diagnosis {
 public:
  void add_scope(const fleet::Overview& overview, const std::string& scope, std::size_t sampled_repos) {
    const fleet::Fleet& fleet = overview.fleet;
    heading(scope);
    json::array checks;
    for (const Permission& permission : permissions(overview, scope, sampled_repos))
      checks.push_back(add_permission(permission));
    if (!blind_ && runners_covered(fleet, scope) == 0)
      line(warning, "no runners", "none is registered now; unless they scale to zero, watch where they are registered");
    if (fleet.policy.watched() == fleet.policy.enterprises)
      line(warning, "jobs", "none are watched; list the enterprise's organisations under watch");
    scopes_.push_back(json::object{{"scope", scope},
                                   {"credential", fleet.scopes.at(scope).credential},
                                   {"runners", runners_covered(fleet, scope)},
                                   {"repositories", repos_covered(fleet, scope)},
                                   {"checks", std::move(checks)}});
  }

  void add_credential(const std::string& name, const fleet::Credential& credential, const github::Forecast& forecast,
                      Time now) {
    heading("Credential " + name);
    const bool expires_soon = credential.expires && *credential.expires < now + 14 * one_day;
    line(expires_soon ? warning : ok, "expiry",
         credential.expires
             ? fmt::format("{}, in {}", readable_time(*credential.expires), describe(*credential.expires - now))
             : "none is set");
    if (blind_) {
      line(untried, "requests and delay", "can't be projected until the fleet can be read");
    } else {
      add_forecast(forecast);
    }
    credentials_.push_back(json::object{{"name", name},
                                        {"expires_at", time_or_null(credential.expires)},
                                        {"requests_per_hour", forecast.needed},
                                        {"allowed_per_hour", known_or_null(forecast.allowed)},
                                        {"offline_runner_seconds", forecast.offline_runner / 1s},
                                        {"waiting_job_seconds", forecast.waiting_job / 1s},
                                        {"on_time", forecast.on_time}});
  }

  void add_spent_budget(const std::string& credential, std::int64_t remaining) {
    heading("Credential " + credential);
    line(failed, "budget",
         fmt::format("only {} requests of this hour are left, so not everything was tried", remaining));
    note("Try again within the hour, find what else uses this account's tokens, or raise github.budget.");
  }

  void add_prometheus(const config::Config& config, const fleet::Fleet& fleet, Time now) {
    if (config.monitor.machines.url.empty()) return;
    heading("Prometheus");
    const machines::Round round =
        ask_prometheus(machines::round_for_coverage(config.monitor.machines, fleet, now), config);
    if (const auto& failure = round.failure()) {
      line(warning, "queries", failure->message);
      note(failure->remedy);
      prometheus_ =
          json::object{{"error", printable(failure->message)}, {"runners", nullptr}, {"matched_runners", nullptr}};
      return;
    }
    std::vector<std::string> unmatched;
    for (const auto& [runner, location] : round.directory()) {
      if (!location.is_known()) unmatched.push_back(runner);
    }
    const std::size_t all = round.directory().size();
    line(unmatched.empty() ? ok : warning, "runners",
         fmt::format("{} of {} are matched to a machine or a pod", all - unmatched.size(), all));
    if (!unmatched.empty())
      note(fmt::format("Not so {}. Have it scrape their machines, or give a rule in hosts.names.",
                       name_some(unmatched, 3)));
    prometheus_ = json::object{{"error", nullptr}, {"runners", all}, {"matched_runners", all - unmatched.size()}};
  }

  void add_status_page(const config::Config& config) {
    const std::string& url = config.monitor.github.status_url;
    if (url.empty()) return;
    fleet::StatusPage page;
    core::observe_status_page(page, net::send_and_wait({.url = url}, {.proxy = config.proxy}), long_ago);
    heading("GitHub's status page");
    const std::string says = page.trouble.empty() ? "Actions is operational" : "it reports " + page.trouble;
    line(page.error.empty() ? ok : warning, "status_url", page.error.empty() ? says : page.error);
  }

  // Trying one would be doing it.
  void add_actions(const actions::Options& options) {
    using enum actions::Kind;
    for (const auto& [kind, is_on] : {std::pair{rerun, options.rerun.has_value()},
                                      {comment, options.comment.has_value()},
                                      {drain, options.drain.has_value()},
                                      {prune, options.prune.has_value()}}) {
      if (!is_on) continue;
      if (actions_.empty()) heading(options.dry_run ? "Actions, as a dry run" : "Actions");
      line(untried, name_of(kind), fmt::format("needs {}", actions::permission_for(kind)));
      actions_.push_back(json::object{{"action", name_of(kind)}, {"permission", actions::permission_for(kind)}});
    }
  }

  void add_receivers(const config::Config& config, bool send_test) {
    heading("Receivers");
    if (config.monitor.receivers.empty())
      line(warning, "none", "nobody would be told; set SLACK_WEBHOOK_URL, or alerts.receivers in the configuration");
    if (!config.monitor.heartbeat_url.empty())
      line(untried, "heartbeat_url", "a ping from here would hide a dead daemon; runnerwatch status shows if it fails");
    for (const notify::ReceiverOptions& receiver : config.monitor.receivers) {
      const std::string problem = send_test ? send_test_message(config, receiver) : "";
      const Result& sent = problem.empty() ? ok : failed;
      const Result& result = send_test ? sent : untried;
      const std::string_view usual = send_test ? "took a test message" : "add --send-test to message it";
      line(result, receiver.name, problem.empty() ? usual : problem);
      unreachable_ += problem.empty() ? 0 : 1;
      receivers_.push_back(
          json::object{{"name", receiver.name}, {"result", result.word}, {"error", text_or_null(printable(problem))}});
    }
  }

  int print(bool as_json) const {
    const bool works = !blind_ && unreachable_ == 0;
    const json::object all{{"ok", works},
                           {"scopes", scopes_},
                           {"credentials", credentials_},
                           {"receivers", receivers_},
                           {"prometheus", prometheus_},
                           {"actions", actions_}};
    fmt::print("{}", as_json ? json_line(all) : text_.substr(1) + "\n" + conclusion() + "\n");
    return works ? 0 : 1;
  }

 private:
  struct Result {
    const char* word;
    Tone tone;
  };
  static constexpr Result ok{"ok", Tone::good};
  static constexpr Result warning{"warning", Tone::warning};
  static constexpr Result failed{"failed", Tone::bad};
  static constexpr Result untried{"untried", Tone::faint};

  void add_forecast(const github::Forecast& forecast) {
    // A bound is rounded up.
    const auto bound = [](Duration delay) {
      return describe(delay < 1min ? std::chrono::ceil<std::chrono::seconds>(delay)
                                   : std::chrono::ceil<std::chrono::minutes>(delay));
    };
    line(forecast.on_time ? ok : warning, "requests",
         fmt::format("about {} in a busy hour{}, {}", forecast.needed,
                     forecast.with_webhooks ? " while webhooks come" : "",
                     forecast.allowed ? fmt::format("of the {} that the budget allows", *forecast.allowed)
                                      : "and the server has no hourly limit"));
    line(forecast.on_time ? ok : warning, "delay",
         fmt::format("an offline runner is found within {}, and a waiting job within {}",
                     bound(forecast.offline_runner), bound(forecast.waiting_job)));
    if (!forecast.on_time)
      note(fmt::format("That is late. Use an App{}, split the repositories, or lengthen detect.queue_wait.",
                       forecast.with_webhooks ? "" : " or webhooks"));
  }

  json::object add_permission(const Permission& permission) {
    const auto& failure = permission.health.failure;
    const Result* result = permission.health.up() ? &ok : &untried;
    if (failure) result = permission.essential ? &failed : &warning;
    blind_ = blind_ || (permission.essential && !permission.health.up());
    all_tried_ = all_tried_ && result != &untried;
    json::object check{{"name", permission.name},
                       {"result", result->word},
                       {"error", nullptr},
                       {"advice", nullptr},
                       {"unseen", permission.unseen}};
    if (!failure) {
      line(*result, permission.name, result == &ok ? permission.found : "no earlier read gave anything to try it on");
      return check;
    }
    line(*result, permission.name, failure->message);
    note(failure->remedy);
    note(fmt::format("Unseen without it: {}.", permission.unseen));
    check["error"] = printable(failure->message);
    check["advice"] = failure->remedy;
    return check;
  }

  std::string conclusion() const {
    if (blind_) return style_.paint(Tone::bad, "runnerwatch can't see the fleet. Mend what has failed above.");
    if (unreachable_ > 0) return style_.paint(Tone::bad, count_of(unreachable_, "receiver") + " can't be reached.");
    if (warnings_ > 0)
      return style_.paint(Tone::warning, "runnerwatch can work, with " + count_of(warnings_, "warning") + ".");
    return style_.paint(Tone::good, all_tried_ ? "runnerwatch can see all that it needs."
                                               : "runnerwatch can see all that could be tried.");
  }

  void heading(const std::string& title) { text_ += "\n" + style_.paint(Tone::heading, printable(title)) + "\n"; }
  void line(const Result& result, std::string_view name, std::string_view detail) {
    warnings_ += &result == &warning ? 1 : 0;
    text_ += fmt::format("  {} {:<21} {}\n", style_.paint(result.tone, fmt::format("{:<8}", result.word)),
                         printable(name), printable(detail));
  }
  void note(std::string_view sentence) { text_ += fmt::format("{:11}{}\n", "", printable(sentence)); }

  Style style_ = Style::of_stdout();
  std::string text_;
  json::array scopes_;
  json::array credentials_;
  json::array receivers_;
  json::array actions_;
  json::value prometheus_;
  bool blind_ = false;
  bool all_tried_ = true;
  std::size_t warnings_ = 0;
  std::size_t unreachable_ = 0;
};

}  // namespace

int doctor(const Arguments& arguments) {
  const config::Config config = arguments.load(config::Purpose::watch);
  github::Activities activities;
  Diagnosis diagnosis;
  read_once(config, github::trial(activities), [&](const core::Monitor& monitor, Time now) {
    const fleet::Fleet& fleet = monitor.fleet();
    for (const auto& [scope, _] : fleet.scopes)
      diagnosis.add_scope(monitor.overview(now), scope, activities[scope].sampled_repos);
    for (const auto& [name, credential] : fleet.credentials) {
      const auto remaining = monitor.poller().remaining();
      if (monitor.poller().reads_left() > 0 && remaining.contains(name)) {
        diagnosis.add_spent_budget(name, remaining.at(name));
      } else if (credential.answered) {
        diagnosis.add_credential(name, credential, github::forecast(fleet, activities, config.monitor.github, name),
                                 now);
      }
    }
    diagnosis.add_prometheus(config, fleet, now);
    return 0;
  });
  diagnosis.add_status_page(config);
  diagnosis.add_actions(config.monitor.actions);
  diagnosis.add_receivers(config, arguments.send_test);
  return diagnosis.print(arguments.as_json);
}

}  // namespace runnerwatch::cli
