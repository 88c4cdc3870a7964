#include <fmt/format.h>

#include "cli/doctor.h"
#include "net/commands.h"

namespace runnerwatch::cli {
namespace {

alert::Delivery test_delivery(const fleet::Policy& policy, Time now) {
  const std::string id = fmt::format("{:012x}", now.time_since_epoch().count());
  alert::Incident incident{.id = id,
                           .finding = {{.key = {std::string(alert::test_kind), policy.watched().front(), id},
                                        .severity = detect::Severity::info,
                                        .since = now,
                                        .confirmed_at = now},
                                       "a test of runnerwatch",
                                       "This is a test from runnerwatch doctor, and says nothing of the fleet",
                                       "Alerts can reach this receiver.",
                                       {},
                                       "None is needed."},
                           .opened_at = now};
  if (!policy.page_url.empty()) incident.finding.links.push_back(alert::link_to_page(policy.page_url + "/"));
  return {id + "-1", alert::Event::firing, std::move(incident)};
}

std::string attempt(const config::Config& config, notify::Receiver& receiver, const notify::Batch& batch) {
  net::Loop loop;
  notify::Receiver::Action action = receiver.render(batch, loop.now());
  if (auto* request = std::get_if<http::Request>(&action)) {
    const http::Result result = net::send_and_wait(std::move(*request), {.proxy = config.proxy});
    const auto* response = std::get_if<http::Response>(&result);
    return response ? receiver.judge(*response, batch).reason : std::get<http::Error>(result).message;
  }
  net::Commands commands(loop);
  std::string problem;
  auto& command = std::get<Command>(action);
  command.done = [&](const Command::Result& result, Time) {
    if (result.kind != Command::Result::Kind::succeeded) problem = result.message;
  };
  net::Timer start(loop);
  start.after({}, [&] { commands.run(std::move(command), [&] { loop.stop(); }); });
  loop.run();
  return problem;
}

}  // namespace

std::string send_test_message(const config::Config& config, const notify::ReceiverOptions& receiver) {
  const Time now = wall_clock();
  const alert::Delivery opening = test_delivery(config.monitor.policy, now);
  alert::Delivery closing{opening.incident.id + "-2", alert::Event::resolved, opening.incident};
  closing.incident.ending = {{detect::Resolution::recovered}, "The test is over."};
  closing.incident.resolved_at = closing.incident.clear_since = now;
  for (const auto& each : receiver.make()) {
    notify::Notes notes;
    std::string problem = attempt(config, *each, {{opening, notes}});
    if (problem.empty() && each->sending_rules().holds_open) problem = attempt(config, *each, {{closing, notes}});
    if (!problem.empty()) return problem;
  }
  return "";
}

}  // namespace runnerwatch::cli
