#include "crashes/acting_rounds.h"

#include <thread>

#include <boost/json/parse.hpp>

#include "base/collections.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "loopback/servers.h"
#include "loopback/system.h"

namespace runnerwatch::crashes {
namespace {

// A job that is re-run fails by itself at once, so GitHub would take a second request too.
constexpr std::string_view acting_configuration = R"yaml(
github: {{api_url: "{}", max_requests_per_minute: 60000}}
watch: [{{org: acme}}]
poll: {{interval: 100ms}}
detect: {{blind_after: 1h, queue_wait: 1s}}
actions: {{token_file: write-token, rerun: {{attempts: 9, per_hour: 400}}, comment: {{}}, drain: {{}}, prune: {{after: 200ms}}}}
http: {{listen: "{}"}}
state_dir: state
)yaml";

class ActingRounds : test::Servers {
 public:
  ActingRounds(std::string program, std::uint64_t seed) : program_(std::move(program)), random_(seed) {
    folder_.write("write-token", sim::write_token);
    act([&] {
      world.groups[2] = {2, "out-of-service", std::vector<std::string>()};
      for (int n = 0; n < machines; ++n) world.add_runner(fmt::format("metal-{}", n));
      world.on_rerun = [&](const sim::Job&, sim::Job& again) {
        world.finish(world.start(again, world.add_pod("k8s")), "failure", {sim::said::exit_1});
      };
      github.loses_answer = [this] { return github.writes.size() % 3 == 0 && ++outcome_.lost_answers > 0; };
    });
  }

  ActingOutcome play(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      start();
      test::eventually([&] { return get("/readyz").status == 200; });
      add_work(round);
      // Half of the kills follow a write at once.
      const std::size_t writes = act([&] { return github.writes.size(); });
      const auto end = std::chrono::steady_clock::now() + Duration(random_() % 1000);
      while (std::chrono::steady_clock::now() < end &&
             (round % 2 == 0 || act([&] { return github.writes.size() == writes; })))
        std::this_thread::sleep_for(1ms);
    }
    start();
    if (!test::eventually([&] { return is_settled(); }, 5min)) outcome_.errors.emplace_back("it never settled");
    audit();
    return outcome_;
  }

 private:
  static constexpr int machines = 100;

  http::Response get(const std::string& route) const {
    return test::fetch_as_admin(address_, route, folder_ / "state");
  }

  void start() {
    daemon_.reset();  // With SIGKILL.
    const std::string file = folder_.write("runnerwatch.yaml", fmt::format(acting_configuration, github_url, address_));
    daemon_.emplace(std::vector<std::string>{program_, "run", "--config", file},
                    std::vector<std::string>{"GITHUB_TOKEN=" + sim::token});
  }

  void add_work(int round) {
    if (round % 8 == 4) {
      const std::string runner = fmt::format("metal-{}", round / 8 % machines);
      const std::string token(trim(test::read_file(folder_ / "state/admin-token")));
      test::fetch({"POST",
                   "http://" + address_ + "/api/v1/actions",
                   {{"Authorization", "Bearer " + token}},
                   fmt::format(R"({{"action": "drain", "runner": "{}", "reason": "test"}})", runner)});
    }
    act([&] {
      if (round % 8 == 6) world.add_pod("leaky").online = false;
      if (round % 8 != 0) return;
      // Pools take only so many re-runs at once.
      const std::string pool = fmt::format("k8s-{}", round % 7);
      world.finish(world.start(world.queue(world.add_pull_run(round + 1), {pool}), world.add_pod(pool)), "failure",
                   {sim::said::lost});
    });
  }

  bool is_settled() {
    const http::Response reply = get("/api/v1/actions");
    const auto is_rerun = [](const auto& run) { return run.second.attempt > 1; };
    return reply.status == 200 && !contains(reply.body, R"("is_over":false)") &&
           act([&] { return std::ranges::all_of(world.runs, is_rerun) && world.runners.size() == machines; });
  }

  void audit() {
    std::map<std::string, int> in_ledger;
    const boost::json::value ledger = boost::json::parse(get("/api/v1/actions").body);
    for (const boost::json::value& action : ledger.at("actions").as_array())
      in_ledger[text_at(action, "action")] += action.at("outcome") == "done" ? 1 : 0;
    daemon_.reset();
    std::map<std::string, int> on_github;
    std::set<std::string> made;
    const std::map<std::string, std::string> kinds{
        {"DELETE", "prune"}, {"PUT", "drain"}, {"PATCH", "comment"}, {"POST", "rerun"}};
    for (const sim::GitHub::Logged& write : act([&] { return github.writes; })) {
      ++outcome_.writes;
      if (!write.path.starts_with("PATCH") && !made.insert(write.path).second)
        outcome_.errors.push_back("twice: " + write.path);
      ++on_github[contains(write.path, "/comments") ? "comment" : kinds.at(write.path.substr(0, write.path.find(' ')))];
    }
    for (const auto& [kind, count] : on_github) {
      // One entry can add a comment and, after a kill, bring it up to date.
      const int fewest = kind == "comment" ? static_cast<int>(act([&] { return world.comments.size(); })) : count;
      if (in_ledger[kind] < fewest || in_ledger[kind] > count)
        outcome_.errors.push_back(
            fmt::format("GitHub had {} of {}, and the ledger has {}", count, kind, in_ledger[kind]));
    }
  }

  std::string program_;
  std::mt19937_64 random_;
  test::Folder folder_;
  std::string address_ = test::free_address();
  std::optional<test::Process> daemon_;
  ActingOutcome outcome_;
};

}  // namespace

ActingOutcome play_acting_rounds(const std::string& program, int rounds, std::uint64_t seed) {
  return ActingRounds(program, seed).play(rounds);
}

}  // namespace runnerwatch::crashes
