#include <csignal>
#include <deque>
#include <set>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "crashes/audit.h"
#include "loopback/servers.h"
#include "sim/views.h"
#include "soak/bad_network.h"
#include "soak/soak.h"

namespace runnerwatch::soak {
namespace {

using Clock = std::chrono::steady_clock;
using test::field;

constexpr std::string_view configuration = R"yaml(
github: {{api_url: "{github}", max_requests_per_minute: 6000}}
watch: [{{org: acme}}]
poll: {{interval: 500ms}}
detect: {{offline_after: 2s, queue_wait: 3s, blind_after: 50s, failure_window: 1m}}
http: {{listen: "{listen}"}}
state_dir: state
alerts:
  group_wait: 500ms
  resolve_after: 1s
  receivers:
    - {{name: hook, webhook: {{url: "{hook}"}}}}
    - {{name: slack, slack: {{webhook_url: "{slack}"}}}}
    - {{name: pager, pagerduty: {{routing_key_file: key, url: "{pager}"}}}}
{more})yaml";

struct Usage {
  double mib = 0;
  std::ptrdiff_t descriptors = 0;
};

class BadDay : test::Servers {
 public:
  BadDay(const std::string& program, const std::string& libfaketime) {
    act([&] {
      github.api_url = network_.url();
      for (int n = 0; n < 12; ++n) machines_.push_back(&world.add_runner(fmt::format("metal-{}", n)));
    });
    folder_.write("key", sim::routing_key);
    folder_.write("clock", "-3h");
    // AddressSanitizer's allocator must not ask the time, since libfaketime allocates.
    daemon_.emplace(
        std::vector<std::string>{program, "run", "--config", configure("")},
        std::vector<std::string>{
            "GITHUB_TOKEN=" + sim::token, "LD_PRELOAD=" TRUE_TIMERS ":" + libfaketime,
            "FAKETIME_TIMESTAMP_FILE=" + folder_ / "clock", "FAKETIME_CACHE_DURATION=1",
            "FAKETIME_DONT_FAKE_MONOTONIC=1",
            "ASAN_OPTIONS=verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1:quarantine_size_mb=16"});
  }

  Outcome play(bool sanitized, Duration length) {
    expect(test::eventually([&] { return get("/readyz").status == 200; }, 2min), "it never became ready");
    const auto end = Clock::now() + length;
    std::vector<Usage> usage;
    while (Clock::now() < end && outcome_.errors.empty()) {
      inject_next_fault();
      usage.push_back(usage_at_rest());
    }
    calm_ = true;
    expect(pass_until([&] { return test::metric(get("/metrics").body, "notifications_pending") == 0; }),
           "messages still wait");
    daemon_->signal(SIGTERM);
    const test::Process::Outcome exit = daemon_->wait();
    expect(
        exit.code == 0 && !contains(exit.err, "Sanitizer") && !contains(exit.err, "runtime error"),
        "it didn't stop cleanly: " + exit.err.substr(exit.err.size() - std::min<std::size_t>(exit.err.size(), 4000)));
    judge_clock(exit.err);
    judge_messages();
    if (usage.size() >= 3) judge_usage(usage, sanitized);
    return outcome_;
  }

 private:
  bool one_in(std::uint64_t odds) { return random_() % odds == 0; }

  void expect(bool holds, const std::string& error) {
    if (!holds) outcome_.errors.push_back(error);
  }

  http::Response get(const std::string& route) const {
    return test::fetch_as_admin(address_, route, folder_ / "state");
  }

  // By renaming, so that the daemon never reads half a file.
  std::string replace(const std::string& name, const std::string& contents) const {
    std::filesystem::rename(folder_.write("next", contents), folder_ / name);
    return folder_ / name;
  }

  std::string configure(const char* more) const {
    return replace("runnerwatch.yaml",
                   fmt::format(configuration, fmt::arg("github", network_.url()), fmt::arg("hook", hook_url),
                               fmt::arg("slack", slack_url), fmt::arg("pager", pager_url), fmt::arg("listen", address_),
                               fmt::arg("more", more)));
  }

  void stir_jobs_and_receivers() {
    if (one_in(80)) jobs_.push_back(&world.start(world.queue({"pods"}), world.add_pod("pods")));
    for (; jobs_.size() > 3; jobs_.pop_front())
      world.finish(*jobs_.front(), one_in(8) ? "failure" : "success", {sim::said::exit_1});
    for (sim::Inbox* inbox : {&hook, &slack, &pager}) {
      if (calm_ || one_in(40)) inbox->fault.reset();
      if (!calm_ && one_in(150)) inbox->fault = http::Response{one_in(2) ? 503 : 429};
    }
  }

  // A tenth of a second of all that is no fault.
  void misbehave() {
    act([&] { stir_jobs_and_receivers(); });
    if (one_in(150)) {
      constexpr std::array variants{"", "    - {name: extra, exec: {command: [cat]}}", "colour: red"};
      configure(variants.at(++reloads_ % variants.size()));
      daemon_->signal(SIGHUP);
    }
    if (one_in(200)) {
      constexpr std::array offsets{"+400d", "-400d", "+90m", "-1d"};
      replace("clock", offsets.at(jumps_++ % offsets.size()));
    }
    if (one_in(10)) expect(get(one_in(2) ? "/metrics" : "/api/v1/status").status == 200, "a scrape failed");
    if (one_in(5) && outcome_.errors.empty()) {
      std::string unread_scrapes;
      for (int n = 0; n < 200; ++n) unread_scrapes += "GET /metrics HTTP/1.1\r\n\r\n";
      stalled_.emplace_back(address_, one_in(20) ? unread_scrapes : "GET /metr");
      ++stalls_;
    }
    std::this_thread::sleep_for(100ms);
  }

  bool pass_until(const std::function<bool()>& condition) {
    for (const auto deadline = Clock::now() + 4min; !condition(); misbehave()) {
      if (Clock::now() > deadline || !daemon_->running()) return false;
    }
    return true;
  }

  void play_fault(const std::string& kind, const std::function<void()>& cause, const std::function<void()>& mend) {
    const auto heard = [&](const char* event) { return act([&] { return hook.incidents(event, kind); }); };
    const std::size_t before = heard("firing").size();
    act(cause);
    const bool announced = pass_until([&] { return heard("firing").size() > before; });
    expect(announced, fmt::format("fault {}, {}, was not announced", incidents_.size(), kind));
    if (announced) incidents_.push_back(field(heard("firing").back(), "id"));
    act(mend);
    expect(!announced || pass_until([&] { return heard("resolved").size() > before; }), kind + " never ended");
  }

  void inject_next_fault() {
    sim::Runner& machine = *machines_[random_() % machines_.size()];
    const std::size_t number = incidents_.size();
    sim::Job* job = nullptr;
    if (number % 10 == 9) {
      const auto trouble = static_cast<BadNetwork::Trouble>(1 + number / 10 % BadNetwork::sorts);
      play_fault(
          "monitor_blind", [&] { network_.outage = trouble; }, [&] { network_.outage = BadNetwork::Trouble::none; });
    } else if (number % 3 == 0) {
      play_fault("heartbeat_lost", [&] { machine.online = false; }, [&] { machine.online = true; });
    } else if (number % 3 == 1) {
      play_fault("queue_starved", [&] { job = &world.queue({"rocm"}); }, [&] { world.finish(*job, "cancelled"); });
    } else {
      play_fault(
          "runner_outdated", [&] { machine.version = "2.317.0"; }, [&] { machine.version = world.latest_version; });
    }
  }

  Usage usage_at_rest() {
    stalled_.clear();
    std::this_thread::sleep_for(500ms);
    if (!daemon_->running()) return {};
    return {daemon_->memory_mib("VmRSS:"),
            std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", daemon_->id())), {})};
  }

  void judge_clock(const std::string& log) {
    std::set<std::string> days;
    for (const std::string& line : split(log, '\n')) {
      if (parse_iso_time(line.substr(0, 20))) days.insert(line.substr(0, 10));
    }
    expect(jumps_ < 3 || days.size() >= 3, "its log shows no jump of the clock");
  }

  void judge_messages() {
    act([&] {
      std::vector<crashes::Heard> heard;
      heard.reserve(hook.messages.size());
      for (const auto& [at, event, url] : hook.messages) {
        heard.push_back({0, field(event.at("incident"), "id"), field(event, "event"), field(event, "delivery_id")});
        expect(holds(incidents_, heard.back().incident), "a false alarm: " + field(event.at("incident"), "summary"));
      }
      std::ranges::copy(crashes::audit(heard, incidents_, 1).errors, std::back_inserter(outcome_.errors));
      for (const sim::Inbox* inbox : {&slack, &pager}) {
        std::string all;
        for (const auto& message : inbox->messages) all += boost::json::serialize(message.body);
        for (const std::string& id : incidents_) expect(contains(all, id), "Slack or PagerDuty never heard of " + id);
      }
      outcome_.figures += fmt::format(
          "  {} faults announced, in {} events and {} attempts\n"
          "  {} replies, {} spoilt; {} reloads, {} jumps of the clock, {} stalled clients\n",
          incidents_.size(), heard.size(), hook.attempts.size(), network_.requests.load(), network_.spoilt.load(),
          reloads_, jumps_, stalls_);
    });
  }

  void judge_usage(const std::vector<Usage>& usage, bool sanitized) {
    std::array<Usage, 3> thirds;
    for (std::size_t n = 0; n < usage.size(); ++n) {
      Usage& most = thirds.at(3 * n / usage.size());
      most = {std::max(most.mib, usage[n].mib), std::max(most.descriptors, usage[n].descriptors)};
    }
    const auto& [first, second, last] = thirds;
    outcome_.figures +=
        fmt::format("  The most in each third: {:.1f}, {:.1f} and {:.1f} MiB; {}, {} and {} descriptors\n", first.mib,
                    second.mib, last.mib, first.descriptors, second.descriptors, last.descriptors);
    expect(sanitized || last.mib <= second.mib * 1.05, "its memory grows");
    // Up to 8 connections to GitHub are kept, and their number wanders.
    expect(last.descriptors <= first.descriptors + 8, "its descriptors grow");
  }

  std::mt19937_64 random_{1};
  test::Folder folder_;
  std::string address_ = test::free_address();
  BadNetwork network_{[this](const http::Request& request) { return act([&] { return github.answer(request); }); }, 2};
  std::optional<test::Process> daemon_;
  std::vector<sim::Runner*> machines_;
  std::deque<sim::Job*> jobs_;
  std::list<test::RawClient> stalled_;
  std::vector<std::string> incidents_;
  std::size_t reloads_ = 0;
  std::size_t jumps_ = 0;
  std::size_t stalls_ = 0;
  bool calm_ = false;
  Outcome outcome_;
};

}  // namespace

Outcome bad_day(const std::string& program, bool sanitized, const std::string& libfaketime, Duration length) {
  return BadDay(program, libfaketime).play(sanitized, length);
}

}  // namespace runnerwatch::soak
