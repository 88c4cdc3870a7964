#include "accuracy/faults.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "accuracy/truth.h"

namespace runnerwatch::accuracy {
namespace {

using Halt = Pool::Halt;

// Each returns false if the fleet has nothing of the sort to break just now.
class Injector {
 public:
  Injector(Stage& stage, Workload& workload)
      : stage_(stage),
        workload_(workload),
        world_(stage.world),
        length_(stage.rough ? stage.scaled_between(1min, 1h) : stage.between(25min, 55min)) {}

  bool machines_die() {
    Pool* pool = find(stage_.chance(0.5) ? "build" : "shared");
    if (!pool) return false;
    for (int n = stage_.number(1, 3); n > 0; --n) take_down(*stage_.one_of(pool->machines));
    return true;
  }

  bool pool_loses_power() {
    Pool* pool = find("gpu");
    if (!pool) return false;
    for (sim::Runner* machine : pool->machines) take_down(*machine);
    workload_.push(*pool, 3);
    return true;
  }

  bool crowded_machines_stall() {
    Pool* pool = find(stage_.chance(0.5) ? "w7900" : "mi300");
    if (!pool) return false;
    const bool they_die = stage_.chance(0.6);
    const bool only_one = they_die && stage_.chance(0.4);
    for (sim::Runner* machine : std::span(pool->machines).first(only_one ? 1 : pool->machines.size())) {
      if (they_die) take_down(*machine);
      reserve(*machine);
    }
    workload_.push(*pool, 2);
    return true;
  }

  bool machines_are_deleted() {
    Pool* pool = find("gpu");
    if (!pool || !workload_.running_in(*pool).empty()) return false;
    for (int n = stage_.rough ? stage_.number(1, 4) : 3; n > 0; --n) {
      sim::Runner* machine = pool->machines[n];
      if (!reserve(*machine)) continue;
      world_.remove(*machine);
      mend([&world = world_, machine] { world.runners[machine->id] = machine; });
    }
    // It is told only if jobs come to wait.
    Fault& fault = expect("heartbeat_lost", pool->name, "machines are deleted", 0s, one_day);
    fault.has_a_length = false;
    return true;
  }

  bool machine_never_comes() {
    if (!find("build")) return false;
    sim::Runner& machine = world_.add_runner(fmt::format("new-{}", world_.jobs.size()), {"self-hosted", "new"});
    machine.online = false;
    mend([&world = world_, &machine] { world.remove(machine); });
    expect("never_online", "", "a machine never comes", 5min, 7min).runners = {machine.name};
    return true;
  }

  bool pods_are_evicted() {
    Pool* pool = autoscaled_pool();
    auto jobs = pool ? workload_.running_in(*pool) : std::vector<sim::Job*>{};
    std::erase_if(jobs, [](const sim::Job* job) { return !job->runner->ephemeral; });
    if (jobs.size() < 3) return false;
    if (stage_.rough) jobs.resize(stage_.number(1, static_cast<int>(jobs.size())));
    const double share = static_cast<double>(jobs.size()) / static_cast<double>(pool->job_ends.size() + jobs.size());
    if (!stage_.rough && share < 1.5 * pool->lost_share) return false;
    for (sim::Job* job : jobs) workload_.kill(*job->runner);
    return true;
  }

  bool autoscaler_stops() { return halt(autoscaled_pool(), Halt::stopped); }

  bool new_pods_never_connect() { return halt(autoscaled_pool(), Halt::never_connect); }

  bool autoscaler_is_at_its_limit() {
    Pool* pool = autoscaled_pool();
    if (!pool || !pool->is_sound() || !stage_.rough) return false;
    pool->most_pods = std::max<std::size_t>(workload_.running_in(*pool).size() / 2, 2);
    workload_.push(*pool, 8);
    mend([pool] { pool->most_pods = SIZE_MAX; });
    return true;
  }

  bool dispatch_stops() { return halt(find("gpu"), Halt::stopped); }

  bool long_jobs_fill_a_pool() {
    Pool* pool = find("gpu");
    if (!pool) return false;
    for (sim::Job* job : workload_.push(*pool, static_cast<int>(pool->machines.size()) + 2).jobs) {
      job->name = "training";
      workload_.lengths[job->id] = stage_.rough ? length_ : 25min;
    }
    return true;
  }

  bool labels_are_mistyped() { return ask_in_vain("typo"); }

  bool group_denies() { return ask_in_vain("release"); }

  bool only_a_group_is_named() { return ask_in_vain("(group)"); }

  bool version_passes_its_cutoff() {
    Pool* pool = stage_.chance(0.5) ? find("gpu") : autoscaled_pool();
    if (!world_.lists_versions || stage_.has_version_fault || !halt(pool, Halt::refused)) return false;
    set_version(*pool, "2.300.0", !pool->autoscaled());
    world_.cutoffs["2.300.0"] = world_.now - one_day;
    expect("runner_outdated", "", "a version passes its cut-off", 0s, 3min);
    return true;
  }

  bool old_image_is_deployed() {
    if (stage_.has_version_fault) return false;
    set_version(stage_.pools.front(), "2.317.0", true);
    // Logs are read sparingly, so a version that only they show may come and go unseen, and be remembered for long.
    Fault& fault = expect(
        "runner_outdated", "",
        world_.lists_versions ? "an old image, with versions listed" : "an old image, seen only in logs", 0s, 3min);
    mend([&world = world_, &fault] {
      // An autoscaled pool may have started no runner from it.
      const auto used = [&](const auto& entry) {
        return entry.second.runner_version == "2.317.0" && entry.second.started >= fault.earliest;
      };
      fault.outlasts = fault.outlasts && world.lists_versions && std::ranges::any_of(world.jobs, used);
    });
    if (!world_.lists_versions) fault.until += 2h;
    return true;
  }

  bool machine_flaps() {
    sim::Runner* machine = idle_machine();
    length_ = 58min;
    if (!machine || !reserve(*machine)) return false;
    Duration at = 3min;
    for (int drops = stage_.rough ? stage_.number(2, 9) : 12; drops > 0 && at < 50min; --drops) {
      stage_.after(at, [machine] { machine->online = false; });
      stage_.after(at + stage_.between(stage_.rough ? 10s : 45s, 2min), [machine] { machine->online = true; });
      at += stage_.between(4min, 8min);
    }
    return true;
  }

  bool machine_stays_busy() {
    sim::Runner* machine = idle_machine();
    length_ = stage_.rough ? stage_.between(10min, 1h) : 50min;
    if (!machine || !reserve(*machine)) return false;
    machine->busy = true;
    mend([machine] { machine->busy = false; });
    expect("runner_stuck", "build", "a machine stays busy with no job", 10min, 45min).runners = {machine->name};
    return true;
  }

  bool job_hangs() {
    sim::Job* job = job_on_a_build_machine();
    if (!job || workload_.lengths.contains(job->id)) return false;
    const auto passes = std::ranges::count_if(world_.jobs, [&](const auto& entry) {
      const sim::Job& other = entry.second;
      const bool alike = other.name == job->name && other.run->repo == job->run->repo && other.labels == job->labels;
      return alike && other.conclusion == "success" && other.attempt == 1 && other.created >= stage_.watched_since;
    });
    length_ = stage_.rough ? stage_.between(10min, 1h) : 55min;
    if ((passes < 6 && !stage_.rough) || !reserve(*job->runner)) return false;
    job->runner->listed_online.reset();
    workload_.hung.insert(job);
    mend([&workload = workload_, job] { workload.end(*job, "cancelled", "cancelled"); });
    expect("runner_stuck", "build", "a job hangs", 10min, passes < 6 ? one_day : 45min).runners = {job->runner->name};
    return true;
  }

  bool machine_fails_every_job() {
    sim::Runner* machine = idle_machine();
    if (!machine || !workload_.broken_repos.empty() || workload_.swallowed > 0 || workload_.black_hole) return false;
    length_ = 55min;
    workload_.black_hole = machine;
    workload_.appetite = stage_.rough ? stage_.number(2, 12) : -1;
    Fault& fault = expect("runner_failing", "build", "jobs that a machine fails in a row", 0s, 0s);
    fault.runners = {machine->name};
    mend([&workload = workload_, &fault] {
      workload.black_hole = nullptr;
      fault.size = std::exchange(workload.swallowed, 0);
      fault.outlasts = fault.size >= 10;
    });
    return true;
  }

  bool disk_fills() {
    sim::Job* job = job_on_a_build_machine();
    if (!job || !reserve(*job->runner)) return false;
    workload_.end(*job, "failure", "disk_full", {sim::said::disk_full, sim::said::exit_1});
    Fault& fault = expect("runner_failing", "build", "a disk fills", 0s, 0s);
    fault.runners = {job->runner->name};
    fault.has_a_length = false;
    return true;
  }

  bool github_goes_down() {
    if (!stage_.rough) length_ = stage_.between(8min, 30min);
    // It would otherwise crowd out the rest where a fleet has few other things to break.
    if (stage_.chance(0.5) || !black_out(0s)) return false;
    stage_.outage = true;
    mend([&stage = stage_] { stage.outage = false; });
    expect("monitor_blind", "", "GitHub goes down", 4min, 7min);
    return true;
  }

  // Nobody heeds the warning.
  bool token_expires() {
    constexpr Duration notice = 10min;
    if (!stage_.rough || stage_.chance(0.7) || !black_out(notice)) return false;
    std::string expiry = iso_time(world_.now + notice);
    stage_.github.token_expiration = expiry.replace(10, 1, " ").replace(19, 1, " UTC");
    const std::string renewed = fmt::format("ghp_renewed{}", world_.jobs.size());
    stage_.after(notice, [&github = stage_.github, renewed] { github.accepted_token = renewed; });
    Fault& blind = expect("monitor_blind", "", "the token has expired", notice, 1min);
    blind.began += notice;
    blind.until += notice;
    length_ += notice;
    expect("credential_expiring", "", "the token is about to expire", 0s, 0s).has_a_length = false;
    mend([&stage = stage_, renewed] {
      stage.github.token_expiration.clear();
      stage.replace_token(renewed);
    });
    return true;
  }

 private:
  Pool* find(const std::string& key) {
    const auto found = std::ranges::find(stage_.pools, key, &Pool::key);
    // On a calm day, a blip that is under way would overlap with the fault.
    const auto blips = [&](const sim::Runner* machine) { return !stage_.rough && stage_.reserved.contains(machine); };
    return found == stage_.pools.end() || std::ranges::any_of(found->machines, blips) ? nullptr : &*found;
  }

  Pool* autoscaled_pool() {
    std::vector<Pool*> pools;
    for (Pool& pool : stage_.pools) {
      if (pool.autoscaled()) pools.push_back(&pool);
    }
    return pools.empty() ? nullptr : stage_.one_of(pools);
  }

  sim::Runner* idle_machine() {
    Pool* pool = find("build");
    sim::Runner* machine = pool ? stage_.one_of(pool->machines) : nullptr;
    return machine && !machine->busy && !stage_.reserved.contains(machine) ? machine : nullptr;
  }

  sim::Job* job_on_a_build_machine() {
    Pool* pool = find("build");
    const auto jobs = pool ? workload_.running_in(*pool) : std::vector<sim::Job*>{};
    return jobs.empty() ? nullptr : jobs.front();
  }

  void mend(std::function<void()> action) { stage_.after(length_, std::move(action)); }

  // False if another fault has it.
  bool reserve(const sim::Runner& machine) {
    if (!stage_.reserved.insert(&machine).second) return false;
    mend([&stage = stage_, &machine] { stage.reserved.erase(&machine); });
    return true;
  }

  Fault& expect(const char* kind, const std::string& pool, const char* story, Duration not_before, Duration sure_from) {
    const Time now = world_.now;
    return stage_.faults.emplace_back(Fault{.kind = kind,
                                            .pool = pool,
                                            .story = story,
                                            .began = now,
                                            .earliest = now + not_before,
                                            .until = now + length_ + traces_last,
                                            .outlasts = length_ >= sure_from,
                                            .length = length_});
  }

  void take_down(sim::Runner& machine) {
    if (!reserve(machine)) return;
    workload_.kill(machine);
    mend([&machine] { machine.online = true; });
  }

  void set_version(Pool& pool, const std::string& version, bool of_static_machines) {
    const auto set = [&stage = stage_, &pool, of_static_machines](const std::string& to) {
      pool.pod_version = to;
      stage.has_version_fault = to != stage.world.latest_version;
      for (sim::Runner* machine : pool.machines) machine->version = of_static_machines ? to : machine->version;
    };
    set(version);
    mend([set, latest = world_.latest_version] { set(latest); });
  }

  bool halt(Pool* pool, Halt how) {
    if (!pool || !pool->is_sound()) return false;
    pool->halt = how;
    workload_.push(*pool, 3);
    mend([pool] { pool->halt = Halt::none; });
    return true;
  }

  bool black_out(Duration after) {
    if (!stage_.blackouts.empty() && stage_.blackouts.back().second + 10min > world_.now) return false;
    stage_.blackouts.emplace_back(world_.now + after, world_.now + after + length_);
    return true;
  }

  // From a repository that has long been idle.
  bool ask_in_vain(const std::string& key) {
    Pool* pool = find(key);
    if (!pool) return false;
    workload_.push(*pool, stage_.number(1, 4), fmt::format("quiet-{}", stage_.number(0, 9)));
    mend([&workload = workload_, pool] { workload.cancel_waiting(*pool); });
    return true;
  }

  Stage& stage_;
  Workload& workload_;
  sim::World& world_;
  Duration length_;
};

constexpr std::array injections{&Injector::machines_die,
                                &Injector::pool_loses_power,
                                &Injector::crowded_machines_stall,
                                &Injector::machines_are_deleted,
                                &Injector::machine_never_comes,
                                &Injector::pods_are_evicted,
                                &Injector::autoscaler_stops,
                                &Injector::new_pods_never_connect,
                                &Injector::autoscaler_is_at_its_limit,
                                &Injector::dispatch_stops,
                                &Injector::long_jobs_fill_a_pool,
                                &Injector::labels_are_mistyped,
                                &Injector::group_denies,
                                &Injector::only_a_group_is_named,
                                &Injector::version_passes_its_cutoff,
                                &Injector::old_image_is_deployed,
                                &Injector::machine_flaps,
                                &Injector::machine_stays_busy,
                                &Injector::job_hangs,
                                &Injector::machine_fails_every_job,
                                &Injector::disk_fills,
                                &Injector::github_goes_down,
                                &Injector::token_expires};

}  // namespace

void inject_a_fault(Stage& stage, Workload& workload) {
  for (bool done = false; !done;) done = (Injector(stage, workload).*stage.one_of(injections))();
}

}  // namespace runnerwatch::accuracy
