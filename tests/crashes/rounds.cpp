#include "crashes/rounds.h"

#include <csignal>
#include <random>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "loopback/servers.h"
#include "loopback/system.h"

namespace runnerwatch::crashes {
namespace {

namespace json = boost::json;

constexpr int pool_count = 6;
constexpr std::size_t commands_at_once = 2;

// Slack and PagerDuty take so few messages a second that they hear of one pool only. Its twin dies with it, and then
// has too few runners, so each of its faults is a story of three incidents.
constexpr std::string_view configuration = R"yaml(
github: {{api_url: "{github}", max_requests_per_minute: 60000}}
watch: [{{org: acme}}]
poll: {{interval: 100ms}}
detect: {{offline_after: 100ms, blind_after: 1h, disable: [runner_flapping]}}
pools: [{{name: pool-0-twin, labels: [twin], min_online: 1}}]
alerts:
  group_wait: 0s
  update_every: 0s
  resolve_after: 50ms
  receivers:
    - {{name: webhook, webhook: {{url: "{hook}?{life}"}}}}
    - {{name: slack, slack: {{webhook_url: "{slack}?{life}"}}, match: {{pool: "pool-0*"}}}}
    - {{name: pagerduty, pagerduty: {{routing_key_file: key, url: "{pager}?{life}"}}, match: {{pool: "pool-0*"}}}}
    - name: exec
      exec:
        command: [sh, -c, 'test ! -e "$0.down" && printf "%s\n" "{life} $(cat)" >>"$0" && sleep 0.03', "{log}"]
        max_running: {at_once}
        max_attempts: 1000
http: {{listen: "{listen}"}}
state_dir: state
)yaml";

std::string text(const json::value& value) { return std::string(value.as_string()); }

int life_of(const sim::Inbox::Message& message) { return std::stoi(message.url.substr(message.url.find('?') + 1)); }

Heard as_event(int life, const json::value& event) {
  return {life, text(event.at("incident").at("id")), text(event.at("event")), text(event.at("delivery_id")),
          json::serialize(event)};
}

// The first incident of its fault, by the id of any.
using Stories = std::map<std::string, std::string>;

std::string story_of(const Stories& stories, const std::string& id) {
  return stories.contains(id) ? stories.at(id) : id;
}

std::vector<Heard> heard_by_pagerduty(const sim::Inbox& pager, const Stories& stories,
                                      const std::vector<std::string>& in_order) {
  const auto story_in = [&](const sim::Inbox::Message& trigger) {
    return story_of(stories, text(trigger.body.at("payload").at("custom_details").at("incident")));
  };
  std::set<std::string> paged;
  for (const auto& message : pager.messages) {
    if (message.body.at("event_action") == "trigger") paged.insert(story_in(message));
  }
  std::vector<Heard> heard;
  for (const auto& message : pager.messages) {
    const std::string before = heard.empty() ? "" : heard.back().incident;
    if (message.body.at("event_action") == "resolve") {
      // Nobody is paged for what ended before the page could be sent, so only its end is heard.
      const auto next = heard.empty() ? in_order.begin() : std::ranges::find(in_order, before) + 1;
      const bool was_unpaged =
          (heard.empty() || heard.back().event == "resolved") && next < in_order.end() && !paged.contains(*next);
      if (was_unpaged) heard.push_back({life_of(message), *next, "firing"});
      heard.push_back({life_of(message), was_unpaged ? *next : before, "resolved"});
      continue;
    }
    const std::string incident = story_in(message);
    heard.push_back({life_of(message), incident, incident == before ? "updated" : "firing"});
  }
  return heard;
}

std::vector<Heard> heard_by_slack(const sim::Inbox& slack, const Stories& stories) {
  std::vector<Heard> heard;
  for (const auto& message : slack.messages) {
    const std::string read = sim::as_read(message.body);
    std::string event = contains(read, ", updated:") ? "updated" : "firing";
    if (contains(read, "It lasted")) event = "resolved";
    const std::string story = story_of(stories, std::string(trim(read.substr(read.rfind(' ')))));
    // It stands for the first message too.
    if (contains(read, "This message is late") && (heard.empty() || heard.back().incident != story))
      heard.push_back({life_of(message), story, "firing"});
    heard.push_back({life_of(message), story, event});
  }
  return heard;
}

// A pool's first runner stays down until the daemon shows its incidents, and then up until it shows none. So each fault
// must become exactly those, whenever the kills come.
struct Pool {
  sim::Runner* first = nullptr;
  sim::Runner* second = nullptr;
  sim::Runner* twin = nullptr;
  std::size_t faults = 0;
  std::vector<std::string> incidents;
  std::size_t open = 0;

  std::size_t incidents_of_a_fault() const { return twin ? 3 : 1; }
};

class Rounds : test::Servers {
 public:
  Rounds(std::string program, std::uint64_t seed) : program_(std::move(program)), random_(seed) {
    folder_.write("key", sim::routing_key);
    receiver_delay = 20ms;
    act([&] {
      for (int n = 0; n < pool_count; ++n) {
        const std::string name = fmt::format("pool-{}", n);
        pools_[name] = {&world.add_runner(name + "-a", {name}), &world.add_runner(name + "-b", {name})};
      }
      pools_["pool-0"].twin = &world.add_runner("twin", {"twin"});
    });
  }

  Outcome play(int rounds) {
    start();
    expect(test::eventually([&] { return get("/readyz").status == 200; }), "it never became ready");
    for (int round = 0; round < rounds && outcome_.errors.empty(); ++round) {
      // One in five is killed while it starts.
      const bool early = chance(0.2);
      if (!early) test::eventually([&] { return get("/healthz").status == 200; });
      const auto end = std::chrono::steady_clock::now() + Duration(random_() % (early ? 60 : 1500));
      for (; std::chrono::steady_clock::now() < end; std::this_thread::sleep_for(Duration(random_() % 20))) stir(true);
      expect(daemon_->running(), "it ended by itself: " + daemon_->err());
      expect(!contains(daemon_->err(), "state"), "it had trouble with its state: " + daemon_->err());
      start();
    }
    if (!outcome_.errors.empty()) return outcome_;
    expect(test::eventually([&] { return settled(); }, 5min), "it never settled");
    daemon_->signal(SIGTERM);
    expect(daemon_->wait().code == 0, "it didn't stop cleanly: " + daemon_->err());
    return judge();
  }

 private:
  bool chance(double share) { return std::bernoulli_distribution(share)(random_); }

  void expect(bool is_so, const std::string& error) {
    if (!is_so) outcome_.errors.push_back(fmt::format("in round {}, {}", life_, error));
  }

  http::Response get(const std::string& route) const {
    return test::fetch_as_admin(address_, route, folder_ / "state");
  }

  void start() {
    daemon_.reset();  // With SIGKILL.
    const std::string file = folder_.write(
        "runnerwatch.yaml", fmt::format(configuration, fmt::arg("github", github_url), fmt::arg("hook", hook_url),
                                        fmt::arg("slack", slack_url), fmt::arg("pager", pager_url),
                                        fmt::arg("life", ++life_), fmt::arg("log", folder_ / "events"),
                                        fmt::arg("at_once", commands_at_once), fmt::arg("listen", address_)));
    daemon_.emplace(std::vector<std::string>{program_, "run", "--config", file},
                    std::vector<std::string>{"GITHUB_TOKEN=" + sim::token});
  }

  // Returns the daemon's status, if it answered.
  std::optional<json::value> stir(bool stormy) {
    const http::Response reply = get("/api/v1/status");
    if (reply.status != 200) return std::nullopt;
    json::value status = json::parse(reply.body);
    for (auto& [_, pool] : pools_) pool.open = 0;
    for (const json::value& incident : status.at("incidents").as_array()) {
      const bool is_expected = incident.at("kind") == "heartbeat_lost" || incident.at("kind") == "pool_degraded";
      expect(is_expected, "a false alarm: " + text(incident.at("summary")));
      if (!is_expected) continue;
      Pool& pool = pools_.at(text(incident.at("pool")).substr(0, std::string_view("pool-0").size()));
      ++pool.open;
      if (!holds(pool.incidents, text(incident.at("id")))) pool.incidents.push_back(text(incident.at("id")));
    }
    act([&] {
      for (auto& [name, pool] : pools_) stir_pool(pool, stormy, name == "pool-0" ? 0.002 : 0.03);
      stir_receivers(stormy);
    });
    return status;
  }

  void stir_receivers(bool stormy) {
    for (sim::Inbox* inbox : {&hook, &slack, &pager}) {
      if (!stormy || chance(0.05)) inbox->fault.reset();
      if (stormy && chance(0.01)) inbox->fault = http::Response{chance(0.5) ? 503 : 429};
    }
    if (!stormy || chance(0.05)) std::filesystem::remove(folder_ / "events.down");
    if (stormy && chance(0.01)) folder_.write("events.down", "");
  }

  void stir_pool(Pool& pool, bool stormy, double fault_rate) {
    if (pool.first->online && pool.open == 0 && stormy && (pool.faults == 0 || chance(fault_rate))) {
      pool.first->online = false;
      ++pool.faults;
    } else if (!pool.first->online && pool.open == pool.incidents_of_a_fault()) {
      if (chance(0.03)) pool.second->online = false;
      if (!stormy || chance(0.03)) pool.first->online = pool.second->online = true;
    }
    if (pool.twin) pool.twin->online = pool.first->online;
  }

  bool settled() {
    const auto status = stir(false);
    const auto is_drained = [](const json::value& receiver) { return receiver.at("pending") == 0; };
    return status && status->at("incidents").as_array().empty() &&
           std::ranges::all_of(status->at("receivers").as_array(), is_drained) &&
           act([&] { return std::ranges::all_of(pools_, [](const auto& pool) { return pool.second.first->online; }); });
  }

  Outcome judge() {
    std::vector<std::string> incidents;
    for (const auto& [name, pool] : pools_) {
      outcome_.faults += pool.faults;
      expect(pool.incidents.size() == pool.faults * pool.incidents_of_a_fault(),
             fmt::format("{} faults in {} became {} incidents", pool.faults, name, pool.incidents.size()));
      incidents.insert(incidents.end(), pool.incidents.begin(), pool.incidents.end());
    }
    Stories stories;
    std::vector<std::string> firsts;
    const Pool& with_stories = pools_["pool-0"];
    for (const std::string& id : with_stories.incidents) {
      if (stories.size() % with_stories.incidents_of_a_fault() == 0) firsts.push_back(id);
      stories[id] = firsts.back();
    }
    std::vector<Heard> by_command;
    for (const std::string& line : split(test::read_file(folder_ / "events"), '\n')) {
      if (!line.empty()) by_command.push_back(as_event(std::stoi(line), json::parse(line.substr(line.find(' ')))));
    }
    act([&] {
      std::vector<Heard> by_hook;
      by_hook.reserve(hook.messages.size());
      for (const auto& message : hook.messages) by_hook.push_back(as_event(life_of(message), message.body));
      outcome_.receivers = {{"webhook", audit(by_hook, incidents, 1)},
                            {"exec", audit(by_command, incidents, commands_at_once)},
                            {"slack", audit(heard_by_slack(slack, stories), firsts, 1)},
                            {"pagerduty", audit(heard_by_pagerduty(pager, stories, firsts), firsts, 1)}};
    });
    for (const auto& [name, result] : outcome_.receivers) {
      for (const std::string& error : result.errors) outcome_.errors.push_back(fmt::format("{}: {}", name, error));
    }
    return outcome_;
  }

  std::string program_;
  std::mt19937_64 random_;
  test::Folder folder_;
  std::string address_ = test::free_address();
  std::map<std::string, Pool> pools_;
  int life_ = 0;
  std::optional<test::Process> daemon_;
  Outcome outcome_;
};

}  // namespace

Outcome play_rounds(const std::string& program, int rounds, std::uint64_t seed) {
  return Rounds(program, seed).play(rounds);
}

}  // namespace runnerwatch::crashes
