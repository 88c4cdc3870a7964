#include "footprint/live_fleet.h"

#include <fmt/format.h>

#include "crypto/crypto.h"
#include "footprint/written_past.h"
#include "http/gzip.h"
#include "scale/organisation.h"

namespace runnerwatch::footprint {
namespace {

// Long enough for each busy repository to have a full page of runs.
constexpr Duration unwatched_for = 5h;

std::unique_ptr<scale::Workload> workload_of(const Shape& shape, sim::World& world) {
  if (const auto* size = std::get_if<scale::Size>(&shape)) return std::make_unique<scale::BusyFleet>(world, *size, 1);
  return std::make_unique<scale::Organisation>(world, std::get<Ordinary>(shape).runners, 1);
}

// A limit draws out the first pass.
Duration watched_for(Access access) {
  if (access == Access::app_and_webhooks) return 70min;
  return access == Access::token ? 4h : 30min;
}

}  // namespace

LiveFleet::LiveFleet(const Shape& shape, Access access, Duration history)
    : scenario_(loop_.now() - unwatched_for - watched_for(access)),
      fleet_(workload_of(shape, scenario_.world)),
      github_(loop_, {"127.0.0.1", "0"}, [this](const http::Request& request) { return answer(request); }),
      baseline_(loop_, {"127.0.0.1", "0"},
                [this](const http::Request&) {
                  const std::lock_guard lock(mutex_);
                  return static_;
                }),
      webhooks_(loop_, {}),
      ticker_(loop_) {
  baseline_url = "http://" + baseline_.address().text();
  scenario_.options.github.api_url = scenario_.github.api_url = "http://" + github_.address().text();
  scenario_.options.receivers.clear();
  scenario_.state_file = folder_ / "state.db";
  if (history > 0s)
    write_past(scenario_.state_file, std::get<scale::Size>(shape), scenario_.world.now + unwatched_for, history);
  if (access == Access::without_a_limit) {
    scenario_.github.hourly_limit.reset();
    scenario_.options.github.max_requests_per_minute *= 4;
  }
  for (Duration played{}; played < unwatched_for; played += 1s, scenario_.world.now += 1s) fleet_->tick();
  if (access == Access::app_and_webhooks) {
    scale::use_an_app(scenario_);
    scenario_.world.on_change = [this](const sim::Job& job) { send_webhook(job); };
  }
  scenario_.run_for({});
  while (scenario_.world.now + 1s < loop_.now()) scale::run_fleet(scenario_, *fleet_, 1s);
  scenario_.crash({});
  scenario_.world.full_size = true;
  scenario_.github.reply_time = {};
  tick();
  thread_ = std::thread([this] { loop_.run(); });
}

LiveFleet::~LiveFleet() {
  loop_.stop();
  thread_.join();
}

std::unique_ptr<test::Process> LiveFleet::start(const std::string& program) const {
  folder_.write("hook-secret", "s3cret");
  const auto& app = scenario_.options.github.credential.app;
  if (app) folder_.write("app.pem", app->private_key);
  const std::string config = folder_.write(
      "runnerwatch.yaml",
      fmt::format("github: {{max_requests_per_minute: {}, webhook: {{listen: '{}', secret_file: hook-secret}}{}}}",
                  scenario_.options.github.max_requests_per_minute, webhook_address,
                  app ? ", app: {id: 1234, private_key_file: app.pem}" : ""));
  return std::make_unique<test::Process>(
      std::vector<std::string>{program, "run", "--config", config, "--org", "acme", "--api-url",
                               scenario_.github.api_url, "--listen", address, "--state-dir", folder_ / ""},
      std::vector{"GITHUB_TOKEN=" + sim::token});
}

std::vector<http::Request> LiveFleet::job_events() {
  const std::lock_guard lock(mutex_);
  std::vector<http::Request> events;
  for (const auto& [_, job] : scenario_.world.jobs) {
    if (!job.completed) events.push_back(webhook_for(job));
  }
  return events;
}

void LiveFleet::downgrade_a_runner() {
  const std::lock_guard lock(mutex_);
  fleet_->idle_static_runner().version = "2.317.0";
}

void LiveFleet::pile_up(int jobs) {
  sim::World& world = scenario_.world;
  // Not all at once, or their webhooks would be turned away.
  for (int n = 0; n < jobs; n += 10, std::this_thread::sleep_for(100ms)) {
    const std::lock_guard lock(mutex_);
    for (const auto& [_, runner] : world.runners) runner->listed_online = runner->ephemeral;
    sim::Run& run = world.add_run(fleet_->busy_repo());
    for (int each = 0; each < 10; ++each) world.queue(run, {"self-hosted", fmt::format("rack-{}", n / 10 % 5)});
  }
}

void LiveFleet::serve_static(http::Response response) {
  const std::lock_guard lock(mutex_);
  static_ = std::move(response);
}

http::Response LiveFleet::answer(const http::Request& request) {
  const std::lock_guard lock(mutex_);
  http::Response response = scenario_.github.answer(request);
  if (response.status != 200) return response;
  response.body = http::gzip(response.body);
  response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

http::Request LiveFleet::webhook_for(const sim::Job& job) const {
  const std::string event = scenario_.event_for(job);
  return {"POST",
          "http://" + webhook_address + "/webhook",
          {{"X-GitHub-Event", "workflow_job"}, {"X-Hub-Signature-256", crypto::signature("s3cret", event)}},
          event};
}

void LiveFleet::send_webhook(const sim::Job& job) {
  if (++changes_ % 100 == 0) return;
  if (scenario_.world.full_size) {
    webhooks_.send(webhook_for(job), [](const http::Result&) {});
  } else {
    scenario_.deliver(scenario_.event_for(job));
  }
}

void LiveFleet::tick() {
  const std::lock_guard lock(mutex_);
  scenario_.world.now = loop_.now();
  fleet_->tick();
  ticker_.after(250ms, [this] { tick(); });
}

}  // namespace runnerwatch::footprint
