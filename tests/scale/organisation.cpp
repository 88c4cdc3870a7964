#include "scale/organisation.h"

#include <boost/json/parse.hpp>
#include <unistd.h>

#include "base/json_fields.h"

namespace runnerwatch::scale {
namespace {

constexpr int busy_repos = 300;
constexpr std::array hosted_workflows{"Lint", "Labeller", "Title", "Dependabot"};

class OrdinaryPlayer {
 public:
  OrdinaryPlayer(int runners, std::uint64_t seed) : organisation_(scenario_.world, runners, seed) {
    scenario_.options.receivers.clear();
    scenario_.state_file = std::filesystem::temp_directory_path() / fmt::format("organisation-{}.db", getpid());
    scenario_.between_saves = 10min;
    // The daemon meets an organisation that has been at work for a while.
    for (Duration played{}; played < 1h; played += 1s, scenario_.world.now += 1s) organisation_.tick();
  }
  OrdinaryPlayer(const OrdinaryPlayer&) = delete;
  OrdinaryPlayer& operator=(const OrdinaryPlayer&) = delete;
  ~OrdinaryPlayer() {
    std::error_code ignored;
    for (const char* part : {"", "-wal", "-shm"})
      std::filesystem::remove(scenario_.state_file.string() + part, ignored);
  }

  OrdinaryDay play(Duration length) {
    const Time began = scenario_.world.now;
    const std::size_t runs_before = scenario_.world.runs.size();
    for (Duration played = 1s; played <= length; played += 1s) {
      scenario_.run_for(1s);
      organisation_.tick();
      if (played == 1h) scenario_.charged_by_reason.clear();
      if (played >= 1h && played % 1h == 10min && played + 20min < length) add_faults();
      if (played % 1h == 0s) day_.runs_held.push_back(scenario_.monitor().fleet().runs.size());
      judge();
    }
    day_.runs_an_hour = (scenario_.world.runs.size() - runs_before) * 60 / (length / 1min);
    for (const auto& [why, count] : scenario_.charged_by_reason)
      day_.charged_an_hour += day_.charged_by_reason[std::string(why)] = count * 60 / ((length - 1h) / 1min);
    count_jobs(began);
    return day_;
  }

 private:
  void add_faults() {
    sim::World& world = scenario_.world;
    stuck_ = &world.queue(organisation_.new_run("Lint"), {fmt::format("gpuu-{}", day_.faults)});
    lost_ = &world.finish(organisation_.take_over(), "failure", {sim::said::lost});
    day_.faults += 2;
  }

  void judge() {
    const Time now = scenario_.world.now;
    if (stuck_) day_.slowest_stuck_job = std::max(day_.slowest_stuck_job, now - stuck_->created);
    if (lost_) day_.slowest_lost_job = std::max(day_.slowest_lost_job, now - *lost_->completed);
    for (const alert::Incident* incident : scenario_.monitor().incidents()) {
      const detect::Finding& finding = incident->finding;
      const bool is_new = seen_.insert(incident->id).second;
      if (stuck_ && finding.has_job(stuck_->id)) {
        scenario_.world.finish(*std::exchange(stuck_, nullptr), "cancelled");
      } else if (lost_ && finding.has_job(lost_->id)) {
        lost_ = nullptr;
      } else if (is_new) {
        day_.false_alarms.push_back(incident->finding.summary);
      }
    }
  }

  void count_jobs(Time began) {
    // Asking for lost jobs has the history stored.
    scenario_.get("/api/v1/lost-jobs");
    const Time until = scenario_.world.now - 15min;
    std::size_t counted = 0;
    const auto get = [&](const std::string& path) { return boost::json::parse(scenario_.get(path)).as_object(); };
    each_paged_row(get, "/api/v1/history/jobs?since=2d", "rows", [&](const boost::json::value& job) {
      counted +=
          time_at(job, "ended_ms") >= began && time_at(job, "ended_ms") < until && job.at("conclusion") != "cancelled"
              ? 1
              : 0;
    });
    day_.counted = static_cast<double>(counted) /
                   static_cast<double>(organisation_.jobs_ended_before(until) - organisation_.jobs_ended_before(began));
    const boost::json::object report =
        get(fmt::format("/api/v1/report?brief=1&since={}s", (scenario_.world.now - began) / 1s));
    for (const boost::json::value& gap : report.at("gaps").as_array())
      day_.runs_said_to_be_left_out += number_at(gap, "unread_runs");
  }

  test::Scenario scenario_;
  Organisation organisation_;
  sim::Job* stuck_ = nullptr;
  sim::Job* lost_ = nullptr;
  std::set<std::string> seen_;
  OrdinaryDay day_;
};

}  // namespace

Organisation::Organisation(sim::World& world, int runners, std::uint64_t seed) : world_(world), random_(seed) {
  for (int n = 0; n < busy_repos; ++n) world.repo(fmt::format("repo-{}", n));
  for (int n = 0; n < runners; ++n) runners_.push_back(&world.add_runner(fmt::format("metal-{}", n)));
}

void Organisation::tick() {
  // Four jobs of two minutes, in one run of five.
  const double runs_a_second = static_cast<double>(runners_.size()) * 0.6 / 120 / 4 * 5;
  while (next_run_ <= world_.now) {
    next_run_ += std::llround(1000 * std::exponential_distribution(runs_a_second)(random_)) * 1ms;
    push();
  }
  while (!due_.empty() && due_.begin()->first <= world_.now) advance(*due_.extract(due_.begin()).mapped());
}

sim::Runner& Organisation::idle_static_runner() { return **std::ranges::find(runners_, false, &sim::Runner::busy); }

std::string Organisation::busy_repo() { return fmt::format("repo-{}", random_() % busy_repos); }

sim::Run& Organisation::new_run(const std::string& workflow) {
  sim::Run& run = world_.add_run(busy_repo());
  run.workflow = workflow;
  return run;
}

sim::Job& Organisation::take_over() {
  ends_.push_back(world_.now);
  const auto is_ours = [](const auto& entry) { return entry.second->runner && !entry.second->runner->hosted; };
  return *due_.extract(std::ranges::find_if(due_, is_ours)).mapped();
}

std::size_t Organisation::jobs_ended_before(Time time) const {
  return std::ranges::lower_bound(ends_, time) - ends_.begin();
}

void Organisation::push() {
  const bool is_ours = random_() % 5 == 0;
  sim::Run& run = new_run(is_ours ? "CI" : hosted_workflows.at(random_() % hosted_workflows.size()));
  for (auto jobs = random_() % (is_ours ? 7 : 2) + 1; jobs > 0; --jobs)
    put_off(world_.queue(run, is_ours ? sim::linux_labels : sim::Labels{"ubuntu-latest"}), 2, 10);
}

void Organisation::advance(sim::Job& job) {
  const bool is_ours = job.labels == sim::linux_labels;
  if (job.runner) {
    random_() % 100 < 4 ? world_.finish(job, "failure", {sim::said::exit_1}) : world_.finish(job);
    if (is_ours) ends_.push_back(world_.now);
    return;
  }
  sim::Runner& runner = is_ours ? *runners_[random_() % runners_.size()] : world_.hosted_runner();
  if (runner.busy) return put_off(job, 0, 1);
  put_off(world_.start(job, runner), 60, 180);
}

void Organisation::put_off(sim::Job& job, int least_seconds, int most_seconds) {
  due_.emplace(world_.now + std::uniform_int_distribution(least_seconds, most_seconds)(random_) * 1s, &job);
}

OrdinaryDay play_organisation(int runners, Duration length, std::uint64_t seed) {
  return OrdinaryPlayer(runners, seed).play(length);
}

std::int64_t projected_for_organisation(int runners, std::uint64_t seed) {
  test::Scenario scenario;
  Organisation organisation(scenario.world, runners, seed);
  for (Duration played{}; played < 2h; played += 1s, scenario.world.now += 1s) organisation.tick();
  return projection_for(scenario);
}

}  // namespace runnerwatch::scale
