#include "accuracy/faults.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace runnerwatch::accuracy {
namespace {

constexpr Duration heartbeat_bound = 5min + 90s;
constexpr Duration traces_last = 45min;

// Each returns false if the fleet has nothing of the sort to break just now.
class Injector {
 public:
  Injector(Stage& stage, Workload& workload)
      : stage_(stage), workload_(workload), world_(stage.world), length_(stage.between(25min, 55min)) {}

  bool machines_die() {
    Pool* pool = find("build");
    if (!pool) return false;
    const int count = stage_.number(1, 3);
    for (int n = 0; n < count; ++n) take_down(*pool->machines[n]);
    expect("heartbeat_lost", pool->name, "machines die", 0s, heartbeat_bound);
    return true;
  }

  bool pool_loses_power() {
    Pool* pool = find("gpu");
    if (!pool) return false;
    for (sim::Runner* machine : pool->machines) take_down(*machine);
    expect("heartbeat_lost", pool->name, "a pool loses power", 0s, heartbeat_bound);
    expect("pool_degraded", pool->name, "a pool loses power", 0s);
    starve(*pool, "all_offline");
    return true;
  }

  bool machines_are_deleted() {
    Pool* pool = find("gpu");
    if (!pool || !workload_.running_in(*pool).empty()) return false;
    for (int n = 0; n < 3; ++n) {
      sim::Runner* machine = pool->machines[n];
      stage_.reserved.insert(machine);
      world_.remove(*machine);
      mend([&stage = stage_, machine] {
        stage.world.runners[machine->id] = machine;
        stage.reserved.erase(machine);
      });
    }
    expect("pool_degraded", pool->name, "machines are deleted", 5min);
    return true;
  }

  bool machine_never_comes() {
    if (!find("build")) return false;
    sim::Runner& machine = world_.add_runner(fmt::format("new-{}", stage_.faults.size()), {"self-hosted", "new"});
    machine.online = false;
    mend([&world = world_, &machine] { world.remove(machine); });
    expect("never_online", "", "a machine never comes", 5min);
    return true;
  }

  bool pods_are_evicted() {
    Pool* pool = find(stage_.chance(0.5) ? "cpu4" : "spot");
    const auto jobs = pool ? workload_.running_in(*pool) : std::vector<sim::Job*>{};
    if (jobs.size() < 3) return false;
    // A loss below the pool's lost_share is no fault. One near it could fall either way, as new jobs arrive.
    const auto recent = std::ranges::count_if(world_.jobs, [&](const auto& entry) {
      const sim::Job& job = entry.second;
      return job.labels == pool->asked && job.started && job.completed.value_or(never) >= world_.now - 30min;
    });
    if (std::ssize(jobs) * 100 < recent * (pool->loss_rate > 0 ? 13 : 3)) return false;
    for (sim::Job* job : jobs) workload_.kill(*job->runner);
    length_ = 10min;
    expect("heartbeat_lost", pool->name, "pods are evicted", 0s, heartbeat_bound);
    return true;
  }

  bool autoscaler_stops() { return halt(find(stage_.chance(0.5) ? "cpu4" : "spot"), "not_scaling"); }

  bool dispatch_stops() { return halt(find("gpu"), "not_dispatching"); }

  bool long_jobs_fill_a_pool() {
    Pool* pool = find("gpu");
    if (!pool) return false;
    for (sim::Job* job : workload_.push(*pool, static_cast<int>(pool->machines.size()) + 2).jobs) {
      job->name = "training";
      workload_.lengths[job->id] = 25min;
    }
    return true;
  }

  bool labels_are_mistyped() { return ask_in_vain("typo", "no_matching_runner"); }

  bool group_denies() { return ask_in_vain("release", "group_denied"); }

  bool only_a_group_is_named() { return ask_in_vain("(group)", "unknown"); }

  bool version_passes_its_cutoff() {
    Pool* pool = find("gpu");
    if (!world_.lists_details || !halt(pool, "version_blocked")) return false;
    for (sim::Runner* machine : pool->machines) set_version(machine->version, "2.300.0");
    world_.cutoffs["2.300.0"] = world_.now - one_day;
    expect("runner_outdated", "", "a version passes its cut-off", 0s);
    return true;
  }

  bool old_image_is_deployed() {
    Pool& pool = stage_.pools.front();
    set_version(pool.pod_version, "2.317.0");
    for (sim::Runner* machine : pool.machines) set_version(machine->version, "2.317.0");
    // Logs are read sparingly, so a version that only they show may come and go unseen, and be remembered for long.
    Fault& fault = expect("runner_outdated", "", "an old image is deployed", 0s);
    mend([&world = world_, &fault] {
      // An autoscaled pool may have started no runner from it.
      const auto used = [&](const auto& entry) {
        return entry.second.runner_version == "2.317.0" && entry.second.started >= fault.earliest;
      };
      fault.outlasts = world.lists_details && std::ranges::any_of(world.jobs, used);
    });
    if (!world_.lists_details) fault.until += 2h;
    return true;
  }

  bool machine_flaps() {
    sim::Runner* machine = idle_machine();
    if (!machine) return false;
    length_ = 55min;
    stage_.reserved.insert(machine);
    for (Duration at = 3min; at < 50min; at += stage_.between(4min, 8min)) {
      stage_.after(at, [machine] { machine->online = false; });
      stage_.after(at + stage_.between(45s, 2min), [machine] { machine->online = true; });
    }
    mend([&stage = stage_, machine] { stage.reserved.erase(machine); });
    expect("runner_flapping", "build", "a machine flaps", 0s);
    return true;
  }

  bool machine_stays_busy() {
    sim::Runner* machine = idle_machine();
    if (!machine) return false;
    length_ = 50min;
    machine->busy = true;
    mend([machine] { machine->busy = false; });
    expect("runner_stuck", "build", "a machine stays busy", 10min);
    return true;
  }

  bool job_hangs() {
    Pool* pool = find("build");
    const auto jobs = pool ? workload_.running_in(*pool) : std::vector<sim::Job*>{};
    if (jobs.empty()) return false;
    sim::Job* job = jobs.front();
    const auto passes = std::ranges::count_if(world_.jobs, [&](const auto& entry) {
      const sim::Job& other = entry.second;
      const bool alike = other.name == job->name && other.run->repo == job->run->repo && other.labels == job->labels;
      return alike && other.conclusion == "success" && other.attempt == 1 && other.created >= stage_.watched_since;
    });
    if (passes < 6) return false;
    length_ = 55min;
    job->runner->listed_online.reset();
    workload_.hung.insert(job);
    mend([&workload = workload_, job] { workload.end(*job, "cancelled", "cancelled"); });
    expect("runner_stuck", "build", "a job hangs", 10min);
    return true;
  }

  bool machine_fails_every_job() {
    sim::Runner* machine = idle_machine();
    if (!machine || workload_.main_is_broken) return false;
    length_ = 55min;
    workload_.black_hole = machine;
    workload_.swallowed = 0;
    Fault& fault = expect("runner_failing", "build", "a machine fails every job", 0s);
    mend([&workload = workload_, &fault] {
      workload.black_hole = nullptr;
      fault.outlasts = workload.swallowed >= 10;
    });
    return true;
  }

  bool disk_fills() {
    Pool* pool = find("build");
    const auto jobs = pool ? workload_.running_in(*pool) : std::vector<sim::Job*>{};
    if (jobs.empty()) return false;
    const sim::Runner* machine = jobs.front()->runner;
    workload_.end(*jobs.front(), "failure", "disk_full", {sim::said::disk_full, sim::said::exit_1});
    stage_.reserved.insert(machine);
    mend([&stage = stage_, machine] { stage.reserved.erase(machine); });
    expect("runner_failing", "build", "a disk fills", 0s);
    return true;
  }

  bool github_goes_down() {
    length_ = stage_.between(8min, 30min);
    stage_.outage = true;
    mend([&stage = stage_] { stage.outage = false; });
    expect("monitor_blind", "", "GitHub goes down", 4min);
    return true;
  }

 private:
  Pool* find(const std::string& name) {
    const auto found = std::ranges::find(stage_.pools, name, &Pool::name);
    // A blip that is under way would end in the middle of the fault.
    const auto reserved = [&](const sim::Runner* machine) { return stage_.reserved.contains(machine); };
    return found == stage_.pools.end() || std::ranges::any_of(found->machines, reserved) ? nullptr : &*found;
  }

  sim::Runner* idle_machine() {
    Pool* pool = find("build");
    sim::Runner* machine = pool ? stage_.one_of(pool->machines) : nullptr;
    return machine && !machine->busy ? machine : nullptr;
  }

  void mend(std::function<void()> action) { stage_.after(length_, std::move(action)); }

  Fault& expect(const char* kind, const std::string& pool, const char* story, Duration not_before,
                std::optional<Duration> bound = {}) {
    const Time now = world_.now;
    return stage_.faults.emplace_back(
        Fault{kind, pool, "", story, now + not_before, bound ? now + *bound : never, now + length_ + traces_last});
  }

  void take_down(sim::Runner& machine) {
    workload_.kill(machine);
    mend([&machine] { machine.online = true; });
  }

  void set_version(std::string& version, const char* to) {
    mend([&version, before = version] { version = before; });
    version = to;
  }

  void starve(Pool& pool, const char* cause) {
    pool.why_waiting = cause;
    workload_.push(pool, 3);
    mend([&pool] { pool.why_waiting = "all_busy"; });
  }

  bool halt(Pool* pool, const char* cause) {
    if (!pool) return false;
    pool->halted = true;
    starve(*pool, cause);
    mend([pool] { pool->halted = false; });
    return true;
  }

  // From a repository that has long been idle.
  bool ask_in_vain(const std::string& name, const char* cause) {
    Pool* pool = find(name);
    if (!pool) return false;
    pool->why_waiting = cause;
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
                                &Injector::machines_are_deleted,
                                &Injector::machine_never_comes,
                                &Injector::pods_are_evicted,
                                &Injector::autoscaler_stops,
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
                                &Injector::github_goes_down};

}  // namespace

void inject_a_fault(Stage& stage, Workload& workload) {
  for (bool done = false; !done;) done = (Injector(stage, workload).*stage.one_of(injections))();
}

}  // namespace runnerwatch::accuracy
