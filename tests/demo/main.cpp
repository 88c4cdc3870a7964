#include <csignal>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "loopback/servers.h"
#include "loopback/system.h"
#include "showcase/company.h"
#include "sim/views.h"

// Plays five faults to the real daemon, and prints what Slack would show.
namespace runnerwatch::test {
namespace {

volatile std::sig_atomic_t interrupted = 0;

class Demo {
 public:
  void play(int days) {
    const sim::Labels& gpu = showcase::gpu_labels;
    play_past(days);
    start_daemon();

    scene("dgx-1, the only GPU runner, loses power.", 1, [&] { dgx_->online = false; });
    std::vector<sim::Job*> jobs;
    scene("Someone pushes a change with three GPU jobs.", 1, [&] {
      sim::Run& run = world().add_run("trainer");
      for (int n = 0; n < 3; ++n) jobs.push_back(&world().queue(run, gpu));
    });
    scene("Four builders are reinstalled from an old image.", 1, [&] {
      world().cutoffs["2.317.0"] = world().now + 9 * one_day + 5h;
      for (int n = 0; n < 4; ++n) builders_[n]->version = "2.317.0";
    });
    scene("dgx-1 is switched on again, and works through the queue.", 1, [&] {
      dgx_->online = true;
      for (sim::Job* job : jobs) world().finish(world().start(*job, *dgx_));
    });
    play_sick_runner();

    // The report judges the past by the present limit.
    write_config("10m");
    daemon_->signal(SIGHUP);
    play_autoscaler();
    linger();
  }

 private:
  sim::World& world() { return servers_.world; }

  // In virtual time. The daemon then takes over the state, and the servers the world.
  void play_past(int days) {
    fmt::print("Playing {} of a small company's fleet, for the history…\n", count_of(days, "day"));
    const Time now = servers_.act([&] { return world().now; });
    Scenario past(now - days * one_day);
    past.options.github.api_url = past.github.api_url = servers_.github_url;
    past.options.policy.interval = 1min;
    std::filesystem::create_directory(folder_ / "state");
    past.state_file = folder_ / "state/state.db";
    past.between_saves = 6h;
    showcase::Company company(past);
    company.play_past(now);
    past.crash({});
    builders_ = company.builders;
    dgx_ = company.dgx;
    servers_.act([&] { std::swap(world(), past.world); });
  }

  void play_sick_runner() {
    sim::Runner& sick = *builders_.back();
    scene(fmt::format("The disk of {} fills up, and it fails two changes. runnerwatch is allowed to act.", sick.name),
          2, [&] {
            world().on_rerun = [&](const sim::Job&, sim::Job& again) {
              world().finish(world().start(again, *builders_.front()));
            };
            for (const sim::Id pull : {41, 42})
              world().finish(world().start(world().queue(world().add_pull_run(pull), sick.labels), sick), "failure",
                             {sim::said::disk_full});
          });
    fmt::print("\n$ runnerwatch actions\n{}", ask_daemon("actions"));
  }

  std::string ask_daemon(const std::string& command) const {
    return Process({PROGRAM, command, "--config", "/dev/null", "--listen", address_, "--state-dir", folder_ / "state"})
        .wait()
        .out;
  }

  // Nothing but their behaviour tells that these machines are ephemeral.
  void play_autoscaler() {
    const sim::Labels spot{"self-hosted", "spot"};
    fmt::print(
        "\n==> An autoscaler starts a machine for each of four jobs, and deletes it afterwards. That is no fault.\n");
    const auto jobs = servers_.act([&] {
      sim::Run& run = world().add_run();
      for (int n = 0; n < 4; ++n) world().start(world().queue(run, spot), world().add_machine(spot));
      return run.jobs;
    });
    await([&] { return metric(get("/metrics"), "runners", {"spot", "busy"}) == 4; });
    servers_.act([&] {
      for (sim::Job* job : jobs) world().finish(*job);
    });
    await([&] { return contains(get("/api/v1/status"), R"("ephemeral":true,"inferred":true)"); });
    scene("The autoscaler stops, and two more jobs ask for its machines.", 1, [&] {
      sim::Run& run = world().add_run();
      for (int n = 0; n < 2; ++n) world().queue(run, spot);
    });
  }

  std::string get(const std::string& route) const { return fetch_as_admin(address_, route, folder_ / "state").body; }

  std::string write_config(std::string_view gpu_queue_wait) const {
    return folder_.write("runnerwatch.yaml", fmt::format(showcase::pools_in_yaml, gpu_queue_wait) + R"(
github: {max_requests_per_minute: 6000}
poll: {interval: 500ms}
detect: {offline_after: 3s, queue_wait: 4s}
alerts: {group_wait: 1s, resolve_after: 2s}
actions: {token_file: write-token, rerun: {}, drain: {automatic: true}}
)");
  }

  void start_daemon() {
    folder_.write("write-token", sim::write_token);
    const std::string config = write_config("4s");
    daemon_.emplace(
        std::vector<std::string>{PROGRAM, "run", "--config", config, "--org", "acme", "--api-url", servers_.github_url,
                                 "--listen", address_, "--state-dir", folder_ / "state"},
        std::vector{"GITHUB_TOKEN=" + sim::token, "SLACK_WEBHOOK_URL=" + servers_.slack_url});
    await([&] { return fetch({.url = "http://" + address_ + "/readyz"}).status == 200; });
    fmt::print("runnerwatch is watching it on a simulated GitHub, with minutes shrunk to seconds.\n");
    print_addresses();
  }

  void print_addresses() const {
    const std::string link = ask_daemon("console");
    fmt::print("  Console:  {}  Metrics:  http://{}/metrics\n", link, address_);
  }

  void await(const std::function<bool()>& condition) {
    const bool in_time = eventually([&] { return interrupted != 0 || condition(); });
    if (interrupted != 0) throw std::runtime_error("interrupted");
    if (!in_time) throw std::runtime_error("the daemon didn't do its part. Its log:\n" + daemon_->err());
  }

  void scene(std::string_view story, int messages, const std::function<void()>& change) {
    fmt::print("\n==> {}\n", story);
    servers_.act(change);
    for (; messages > 0; --messages, ++shown_) {
      await([&] { return servers_.act([&] { return servers_.slack.messages.size() > shown_; }); });
      std::string text = servers_.act([&] { return sim::as_read(servers_.slack.messages[shown_].body); });
      fmt::print("\n    ┌ Slack\n");
      for (std::size_t end = 0; (end = text.find('\n')) != std::string::npos; text.erase(0, end + 1)) {
        fmt::print("    │ {}\n", text.substr(0, end));
      }
      fmt::print("    └\n");
    }
  }

  void linger() {
    fmt::print("\nThat's all. To watch your own fleet: GITHUB_TOKEN=… SLACK_WEBHOOK_URL=… ./dev run --org NAME\n");
    if (isatty(STDIN_FILENO) != 1) return;
    fmt::print("The daemon stays up until you press Ctrl-C. This link logs a browser in, once:\n");
    print_addresses();
    eventually([&] { return interrupted != 0 || !daemon_->running(); }, one_day);
  }

  Servers servers_;
  Folder folder_;
  std::vector<sim::Runner*> builders_;
  sim::Runner* dgx_ = nullptr;
  std::string address_ = free_address();
  std::optional<Process> daemon_;
  std::size_t shown_ = 0;
};

}  // namespace
}  // namespace runnerwatch::test

int main(int argc, char** argv) {
  setlinebuf(stdout);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(number, [](int) { runnerwatch::test::interrupted = 1; });
  const std::string_view word = argc > 1 ? argv[1] : "15";
  const auto days = runnerwatch::parse_number<int>(word);
  if (argc > 2 || days < 1 || days > 400) {
    const bool wants_help = word == "--help" || word == "-h";
    std::fputs(
        "Plays a simulated fleet and five faults to runnerwatch, for the console and Slack.\n"
        "Usage: runnerwatch-demo [DAYS]\n\n  DAYS  Of history, from 1 to 400 (default: 15)\n",
        wants_help ? stdout : stderr);
    return wants_help ? 0 : 64;
  }
  try {
    runnerwatch::test::Demo().play(*days);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "demo: %s\n", error.what());
    return 1;
  }
}
