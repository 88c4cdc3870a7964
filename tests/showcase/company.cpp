#include "showcase/company.h"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/collections.h"

namespace runnerwatch::showcase {
namespace {

const sim::Labels mac_labels{"self-hosted", "macOS"};
const sim::Labels pod_labels{"k8s"};
constexpr Duration tick_length = 20s;

struct Workflow {
  const char* repo;
  const char* name;
  const sim::Labels* labels;
  std::vector<const char*> jobs;
  int per_day;
};

const std::vector<Workflow> workflows{
    {"app", "CI", &sim::linux_labels, {"lint", "unit tests", "integration"}, 24},
    {"app", "Preview", &pod_labels, {"image", "deploy"}, 24},
    {"api", "CI", &sim::linux_labels, {"build", "test"}, 16},
    {"api", "End to end", &pod_labels, {"shard 1", "shard 2", "shard 3", "shard 4"}, 16},
    {"trainer", "Evaluate", &gpu_labels, {"evaluate"}, 7},
    {"ios", "Build", &mac_labels, {"archive", "UI tests"}, 7}};

}  // namespace

Company::Company(test::Scenario& scenario) : scenario_(scenario), world_(scenario.world) {
  for (int n = 1; n <= 6; ++n) builders.push_back(&world_.add_runner(fmt::format("build-{}", n)));
  for (int n = 1; n <= 2; ++n) macs.push_back(&world_.add_runner(fmt::format("mac-{}", n), mac_labels));
  dgx = &world_.add_runner("dgx-1", gpu_labels);
  for (const Workflow& workflow : workflows) world_.repo(workflow.repo);
  for (const auto& [name, label, price] :
       {std::tuple{"builders", "linux", 0.38}, {"gpu", "gpu", 2.9}, {"macs", "macos", 1.1}, {"k8s", "k8s", 0.17}})
    scenario.options.policy.pools.push_back({.name = name, .labels = fleet::Labels({label}), .cost_per_hour = price});
  scenario.options.machines.url = "http://prometheus.test";
  scenario.prometheus = [this](const http::Request& request) { return answer_as_prometheus(request); };
}

// Not a model of Prometheus: the tests of machines use a real one.
http::Response Company::answer_as_prometheus(const http::Request& request) const {
  namespace json = boost::json;
  json::array series;
  for (const auto& [pod, at] : evicted_) {
    const json::array point{unix_seconds(at), "1"};
    if (request.url.ends_with("query_range")) {
      series.push_back(json::object{{"metric", {{"signal", "evicted"}, {"pod", pod}, {"reason", "Evicted"}}},
                                    {"values", json::array(1, point)}});
    } else {
      series.push_back(json::object{{"metric", {{"pod", pod}, {"node", "node-3"}}}, {"value", point}});
    }
  }
  return {200, {}, json::serialize(json::object{{"data", json::object{{"result", std::move(series)}}}})};
}

void Company::push_a_change() {
  const auto hour = world_.now.time_since_epoch() % one_day / 1h;
  const bool is_weekend = std::chrono::weekday(std::chrono::floor<std::chrono::days>(world_.now)).iso_encoding() > 5;
  const int tenths = (hour >= 8 && hour < 18 ? 20 : 3) / (is_weekend ? 3 : 1);
  for (const Workflow& workflow : workflows) {
    if (std::cmp_greater_equal(random_() % (10 * one_day / tick_length), workflow.per_day * tenths)) continue;
    sim::Run& run = world_.add_run(workflow.repo);
    run.workflow = workflow.name;
    for (const char* name : workflow.jobs) waiting_.emplace_back(&world_.queue(run, *workflow.labels))->name = name;
  }
}

bool Company::start(sim::Job& job) {
  std::vector<sim::Runner*> idle;
  for (const auto& [_, runner] : world_.runners) {
    if (runner->online && !runner->busy && runner->labels == job.labels) idle.push_back(runner);
  }
  if (job.labels == pod_labels) idle = {&world_.add_pod("k8s")};
  if (idle.empty()) return false;
  world_.start(job, *idle[random_() % idle.size()]);
  const bool fails = random_() % 100 < (job.runner->name == "build-4" ? 14 : 4);
  End end{&job, fails ? sim::said::exit_1 : ""};
  if (job.runner == full_disk_) end.annotation = sim::said::disk_full;
  running_.emplace(world_.now + (job.runner == full_disk_ ? 3min : 4min + random_() % 840 * 1s), std::move(end));
  return true;
}

void Company::tick() {
  while (!running_.empty() && running_.begin()->first <= world_.now) {
    const End end = running_.extract(running_.begin()).mapped();
    end.annotation.empty() ? world_.finish(*end.job) : world_.finish(*end.job, "failure", {end.annotation});
  }
  std::erase_if(waiting_, [&](sim::Job* job) { return start(*job); });
  if (makes_runs) push_a_change();
}

void Company::work_for(Duration length) {
  for (; length > 0s; length -= tick_length) {
    tick();
    scenario_.run_for(std::min(length, tick_length));
  }
}

void Company::lose(const std::vector<sim::Runner*>& runners) {
  for (sim::Runner* runner : runners) runner->online = false;
  for (auto& [due, end] : std::exchange(running_, {})) {
    const bool is_lost = holds(runners, end.job->runner);
    running_.emplace(is_lost ? world_.now + 10min : due, End{end.job, is_lost ? sim::said::lost : end.annotation});
  }
}

void Company::evict_pods() {
  sim::Run& run = world_.add_run("api");
  run.workflow = "End to end";
  std::vector<sim::Runner*> pods;
  for (int n = 1; n <= 5; ++n) {
    sim::Job& job = world_.start(world_.queue(run, pod_labels), *pods.emplace_back(&world_.add_pod("k8s")));
    job.name = fmt::format("shard {}", n);
    running_.emplace(never, End{&job});
  }
  work_for(6min);
  for (const sim::Runner* pod : pods) evicted_[pod->name] = world_.now;
  lose(pods);
}

void Company::outage(const std::vector<sim::Runner*>& runners, Duration length) {
  lose(runners);
  waiting_.push_back(&world_.queue(runners.front()->labels));
  work_for(length);
  for (sim::Runner* runner : runners) runner->online = true;
}

void Company::typo() {
  sim::Job& job = world_.queue(world_.add_run("trainer"), {"self-hosted", "gpuu"});
  work_for(35min);
  world_.finish(job, "cancelled");
}

void Company::play_past(Time until) {
  const Time midnight = std::chrono::floor<std::chrono::days>(until);
  const std::vector<std::pair<Time, std::function<void()>>> faults{
      {midnight - 11 * one_day + 10h, [&] { outage({macs[0]}, 5h); }},
      {midnight - 9 * one_day + 14h, [&] { typo(); }},
      {midnight - 6 * one_day + 9h,
       [&] { macs.push_back(&world_.add_runner("mac-old", mac_labels)), macs.back()->online = false; }},
      {midnight - 5 * one_day + 11h, [&] { outage(builders, 70min); }},
      {midnight - 4 * one_day + 2h, [&] { scenario_.crash(90min); }},
      {midnight - 3 * one_day + 13h, [&] { full_disk_ = builders[3], work_for(4h), full_disk_ = nullptr; }},
      {until - 26h, [&] { evict_pods(); }},
      {until - 9h, [&] { outage({builders[0], builders[1], builders[2]}, 50min); }}};
  for (const auto& [at, fault] : faults) {
    if (at < world_.now) continue;
    work_for(at - world_.now);
    fault();
  }
  scenario_.ask("POST", "/api/v1/silences",
                R"({"runner": "mac-old", "for": "7d", "reason": "waiting for a new logic board"})");
  work_for(until - 1h - world_.now);
  makes_runs = false;
  work_for(until - world_.now);
}

}  // namespace runnerwatch::showcase
