#include "accuracy/score.h"

#include <fmt/format.h>

#include "accuracy/faults.h"
#include "accuracy/fleets.h"
#include "accuracy/noise.h"
#include "base/collections.h"
#include "virtual_time/scenario.h"

namespace runnerwatch::accuracy {
namespace {

constexpr Duration between_faults = 2h;

// An incident from when it was first a warning or worse.
struct Alarm {
  detect::Finding finding;
  Time opened;
  Time last_open;
};

class Day {
 public:
  Day(std::uint64_t seed, const Adjustment& adjust, const std::string& state_file)
      : seed_(seed), stage_(scenario_.world, scenario_.github, seed), workload_(stage_) {
    build_fleet(stage_, scenario_.options.policy, seed);
    scenario_.options.receivers.clear();
    scenario_.state_file = state_file;
    if (stage_.chance(0.3)) scenario_.github_clock_lead = stage_.between(0s, 20min) - 10min;
    if (adjust) adjust(scenario_.options);
  }

  Score play() {
    // The daemon meets a fleet that is already at work.
    for (Duration played{}; played < 1h; played += tick, scenario_.world.now += tick) {
      stage_.do_what_is_due();
      workload_.step();
    }
    stage_.job_causes.clear();
    stage_.watched_since = scenario_.world.now;
    Noise noise(stage_, workload_);
    for (Duration at = 1h; at < 22h; at += between_faults) {
      stage_.after(at + stage_.between(0s, 10min), [this] { inject_a_fault(stage_, workload_); });
    }
    for (Duration played{}; played < one_day; played += tick) {
      stage_.do_what_is_due();
      workload_.step();
      noise.step();
      if (!scenario_.state_file.empty() && played % 67min == 0s) scenario_.crash({});
      scenario_.run_for(tick);
      note_alarms();
      if (played % 10min == 0s) note_job_causes();
    }
    judge_faults();
    judge_alarms();
    judge_jobs();
    return score_;
  }

 private:
  void note_alarms() {
    const Time now = scenario_.world.now;
    for (const alert::Incident* incident : scenario_.monitor().incidents()) {
      if (incident->finding.severity == detect::Severity::info) continue;
      if (!alarms_.contains(incident->id)) alarms_[incident->id] = {incident->finding, now};
      alarms_[incident->id].last_open = now;
    }
  }

  void note_job_causes() {
    const fleet::Survey survey = scenario_.monitor().survey(scenario_.world.now - scenario_.github_clock_lead);
    for (const auto& [_, run] : survey.fleet.runs) {
      for (const auto& [id, job] : run.jobs) {
        if (job.cause) job_causes_[id] = info(*job.cause).name;
      }
    }
  }

  static bool is_about(const Alarm& alarm, const Fault& fault) {
    return alarm.finding.key.kind == fault.kind && alarm.finding.pool == fault.pool && alarm.opened <= fault.until &&
           alarm.last_open >= fault.earliest;
  }

  void complain(Time at, const std::string& what) {
    score_.errors.push_back(fmt::format("seed {} at {}: {}", seed_, iso_time(at), what));
  }

  void judge_faults() {
    for (const Fault& fault : stage_.faults) {
      if (!fault.outlasts || fault.earliest > scenario_.world.now - 5min) continue;
      Score::Kind& kind = score_.kinds[fault.kind];
      ++kind.faults;
      const Alarm* first = nullptr;
      for (const auto& [_, alarm] : alarms_) {
        if (is_about(alarm, fault) && (!first || alarm.opened < first->opened)) first = &alarm;
      }
      if (!first) {
        ++kind.missed;
        complain(fault.earliest, fmt::format("missed {} in {}: {}", fault.kind, fault.pool, fault.story));
      } else if (first->opened >= fault.earliest) {
        judge_answer(fault, *first);
      }
    }
  }

  void judge_answer(const Fault& fault, const Alarm& alarm) {
    Score::Kind& kind = score_.kinds[fault.kind];
    if (fault.due != never) kind.slowest = std::max(kind.slowest, alarm.opened - fault.earliest);
    if (alarm.opened > fault.due) {
      ++kind.late;
      complain(fault.due, fmt::format("{} in {} was {} late: {}", fault.kind, fault.pool,
                                      describe(alarm.opened - fault.due), fault.story));
    }
    if (fault.cause.empty()) return;
    score_.queue_causes.count(alarm.finding.cause == fault.cause);
    if (alarm.finding.cause != fault.cause)
      complain(alarm.opened, fmt::format("{} was taken for: {}", fault.cause, alarm.finding.summary));
  }

  void judge_alarms() {
    const Time now = scenario_.world.now;
    for (const auto& entry : alarms_) {
      const Alarm& alarm = entry.second;
      const auto fault = std::ranges::find_if(
          stage_.faults, [&](const Fault& each) { return is_about(alarm, each) && alarm.opened >= each.earliest; });
      if (fault == stage_.faults.end()) {
        ++score_.kinds[alarm.finding.key.kind].false_alarms;
        complain(alarm.opened,
                 fmt::format("false alarm: {}. {}", alarm.finding.summary, alarm.finding.evidence.front()));
      } else if (alarm.last_open == now && std::ranges::none_of(stage_.faults, [&](const Fault& each) {
                   return is_about(alarm, each) && each.until > now - 1h;
                 })) {
        ++score_.never_ended;
        complain(alarm.opened, "never ended: " + alarm.finding.summary);
      }
    }
  }

  void judge_jobs() {
    score_.jobs = scenario_.world.jobs.size();
    for (const auto& [id, truth] : stage_.job_causes) {
      const sim::Job& job = scenario_.world.jobs.at(id);
      if (*job.completed > scenario_.world.now - 30min) continue;
      score_.job_causes.count(job_causes_[id] == truth);
      if (job_causes_[id] != truth)
        complain(*job.completed, fmt::format("a job's {} was taken for \"{}\"", truth, job_causes_[id]));
    }
  }

  std::uint64_t seed_;
  test::Scenario scenario_;
  Stage stage_;
  Workload workload_;
  std::map<std::string, Alarm> alarms_;
  std::map<sim::Id, std::string> job_causes_;
  Score score_;
};

}  // namespace

int Score::total(int Kind::* measure) const {
  int sum = 0;
  for (const auto& [_, kind] : kinds) sum += kind.*measure;
  return sum;
}

bool Score::meets_targets() const {
  return total(&Kind::missed) + total(&Kind::false_alarms) + total(&Kind::late) + never_ended == 0 &&
         queue_causes.share() >= 0.99 && job_causes.share() >= 0.99;
}

void Score::add(const Score& other) {
  for (const auto& [name, more] : other.kinds) {
    Kind& kind = kinds[name];
    for (const auto measure : {&Kind::faults, &Kind::missed, &Kind::false_alarms, &Kind::late})
      kind.*measure += more.*measure;
    kind.slowest = std::max(kind.slowest, more.slowest);
  }
  for (const auto tally : {&Score::queue_causes, &Score::job_causes}) {
    (this->*tally).right += (other.*tally).right;
    (this->*tally).all += (other.*tally).all;
  }
  never_ended += other.never_ended;
  jobs += other.jobs;
  errors.insert(errors.end(), other.errors.begin(), other.errors.end());
}

Score score_day(std::uint64_t seed, const Adjustment& adjust, const std::string& state_file) {
  return Day(seed, adjust, state_file).play();
}

}  // namespace runnerwatch::accuracy
