#include <fmt/format.h>

#include "base/text.h"
#include "footprint/live_fleet.h"
#include "sim/views.h"

// Times the page's views on 10,000 runners with a month of history: first on a good day, then on a bad one.
namespace runnerwatch {
namespace {

using Clock = std::chrono::steady_clock;
using View = std::pair<std::string, std::vector<std::string>>;

const std::string newest = "since=3650d&order=newest&limit=11";

// The routes that each asks, as daemon/web/site has them.
std::vector<View> views(const std::string& open_incident) {
  const auto search = [](const std::string& q) {
    return std::vector{"jobs?limit=6&status=queued&q=" + q, "jobs?limit=6&status=waiting&q=" + q,
                       "jobs?limit=6&status=in_progress&q=" + q, "runners?limit=11&q=" + q};
  };
  const auto incident = [](const std::string& id) {
    return std::vector{"incidents/" + id, fmt::format("history/incidents?{}&story={}", newest, id)};
  };
  const std::string pool = "linux,rack-1,self-hosted,x64";
  std::vector<View> all{
      {"The fleet", {"status?brief=1"}},
      {"A past incident", incident("000000000200")},
      {"An open incident", incident(open_incident)},
      {"A pool's week", {"pool?scope=acme&since=7d&name=" + pool, "runners?limit=21&scope=acme&pool=" + pool}},
      {"A runner",
       {"runners?name=metal-7", "incidents?runner=metal-7", fmt::format("history/jobs?{}&runner=metal-7", newest),
        fmt::format("history/jobs?{}&runner=metal-7&conclusion=failure", newest),
        fmt::format("history/incidents?{}&runner=metal-7", newest)}},
      {"A search for a runner", search("metal-12")},
      {"A search for a repository", search("repo-7")},
      {"A search for everything", search("")},
      {"Past incidents", {"history/incidents?since=3650d&order=newest&limit=26"}},
      {"Past incidents, none matching", {fmt::format("history/incidents?{}&q=zzz", newest)}},
      {"The report on 7 days", {"report?brief=1&days=7"}},
      {"The report on 30 days", {"report?brief=1&days=30"}},
      {"A full page of runners", {"runners"}},
      {"A full page of jobs", {"jobs"}}};
  all[6].second.emplace_back("history/jobs?since=3d&order=newest&limit=6&conclusion=failure&repo=acme/repo-7");
  return all;
}

class Bench {
 public:
  int run() {
    const auto daemon = fleet_.start(BUILD_DIR "/runnerwatch");

    fleet_.downgrade_a_runner();
    await("/api/v1/incidents", "runner_outdated");
    time_views("On a good day");
    fleet_.pile_up(5000);

    await("/api/v1/incidents", "heartbeat_lost");
    time_views("With the static runners dead, and 5,000 jobs queued");
    fmt::print("Peak resident MiB: {:.0f}\n", daemon->memory_mib("VmHWM:"));
    return misses_ == 0 ? 0 : 1;
  }

 private:
  http::Response get(const std::string& path) const {
    return test::fetch_as_admin(fleet_.address, path, fleet_.state_dir());
  }

  void await(const std::string& path, std::string_view part) const {
    for (const auto deadline = Clock::now() + 20min; !contains(get(path).body, part); std::this_thread::sleep_for(2s)) {
      if (Clock::now() > deadline) throw std::runtime_error(fmt::format("{} never showed {}", path, part));
    }
  }

  // One after the other, where the page asks them at once.
  double milliseconds_for(const View& view) const {
    const auto start = Clock::now();
    for (const std::string& route : view.second) {
      if (const auto reply = get("/api/v1/" + route); reply.status != 200)
        throw std::runtime_error(route + ": " + reply.body);
    }
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

  void time_views(std::string_view day) {
    const std::string before = get("/metrics").body;
    fmt::print("{}: {} runners, {} waiting jobs, {} incidents\n{:<34}{:>9}{:>9}{:>9}\n", day,
               test::metric(before, "runners").value(), test::metric(before, "queue_jobs").value_or(0),
               test::metric(before, "incidents").value(), "", "first", "median", "slowest");
    const std::string status = get("/api/v1/status?brief=1").body;
    for (const View& view : views(status.substr(status.find(R"("id":")") + 6, 12))) {
      std::vector<double> taken(21);
      std::ranges::generate(taken, [&] { return milliseconds_for(view); });
      const double first = taken.front();
      std::ranges::sort(taken);
      fmt::print("{:<34}{:>9.0f}{:>9.0f}{:>9.0f}  ms, of at most 200  {}\n", view.first, first, taken[10], taken.back(),
                 verdict(taken[10] <= 200));
    }
    const double stall = 1000 * test::metric(get("/metrics").body, "request_longest_stall_seconds").value();
    fmt::print("The longest that a request held the loop: {:.0f} ms, of at most 50  {}\n\n", stall,
               verdict(stall <= 50));
  }

  const char* verdict(bool is_met) {
    misses_ += is_met ? 0 : 1;
    return is_met ? "met" : "MISSED";
  }

  footprint::LiveFleet fleet_{scale::huge, footprint::Access::app_and_webhooks, 30 * one_day};
  int misses_ = 0;
};

}  // namespace
}  // namespace runnerwatch

int main() try {
  setlinebuf(stdout);
  return runnerwatch::Bench().run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 70;
}
