#include "accuracy/score.h"

#include <fmt/format.h>

#include "accuracy/faults.h"
#include "accuracy/fleets.h"
#include "accuracy/noise.h"
#include "accuracy/truth.h"
#include "base/collections.h"
#include "virtual_time/scenario.h"

namespace runnerwatch::accuracy {
namespace {

// An incident from when it was first a warning or worse.
struct Alarm {
  alert::WordedFinding finding;
  Time opened;
  Time last_open;
};

// A stretch for which an incident was open, or named one runner.
struct Sighting {
  Time from;
  Time to;
  std::string cause;  // At first.
  std::string summary;
};

class Day {
 public:
  Day(std::uint64_t seed, Weather weather, const Adjustment& adjust, const std::string& state_file)
      : seed_(seed), stage_(scenario_.world, scenario_.github, seed, weather), workload_(stage_) {
    stage_.replace_token = [this](const std::string& token) {
      scenario_.options.github.credential.token = token;
      scenario_.reload();
    };
    build_fleet(stage_, scenario_.options.policy, seed);

    scenario_.state_file = state_file;
    if (stage_.chance(0.3)) scenario_.github_clock_lead = stage_.between(0s, 20min) - 10min;
    if (adjust) adjust(scenario_.options);
    if (scenario_.options.actions.rerun) acting_.emplace(scenario_, stage_, workload_);
  }

  Score play(Duration length) {
    // The daemon meets a fleet that is already at work.
    const Duration past = stage_.pools.front().is_crowded ? 5 * one_day : 1h;
    scenario_.world.now -= past - 1h;
    for (Duration played{}; played < past; played += tick, scenario_.world.now += tick) {
      stage_.do_what_is_due();
      workload_.step();
    }
    stage_.job_causes.clear();
    stage_.watched_since = scenario_.world.now;
    Noise noise(stage_, workload_);
    Truth truth(stage_, workload_);
    schedule_faults(length);
    for (Duration played{}; played < length; played += tick) {
      truth.before_changes();
      stage_.do_what_is_due();
      workload_.step();
      noise.step();
      truth.after_changes();
      if (!scenario_.state_file.empty() && played % 67min == 0s) scenario_.crash({});
      scenario_.run_for(tick);
      note_alarms();
      if (acting_) acting_->step();
      if (played % 10min == 0s) note_job_causes();
    }
    score_.fleets[sort_of_fleet(seed_)].days = 1;
    score_.slack_messages = scenario_.slack.messages.size();
    score_.webhook_events = scenario_.hook.messages.size();
    judge_faults();
    judge_alarms();
    judge_jobs();
    if (acting_) score_.acting = acting_->judge();
    return score_;
  }

 private:
  // On a rough day they come from the first minutes on, and two in five within minutes of the last.
  void schedule_faults(Duration length) {
    const auto inject_at = [&](Duration at) { stage_.after(at, [this] { inject_a_fault(stage_, workload_); }); };
    if (stage_.rough) {
      for (Duration at = stage_.between(2min, 1h); at < length - 3h;
           at += stage_.between(0s, stage_.chance(0.4) ? 10min : 3h))
        inject_at(at);
    } else {
      for (Duration at = 1h; at < length - 2h; at += 2h) inject_at(at + stage_.between(0s, 10min));
    }
  }

  void note_alarms() {
    const Time now = scenario_.world.now;
    for (const alert::Incident* incident : scenario_.monitor().incidents()) {
      const alert::WordedFinding& finding = incident->finding;
      if (finding.severity == detect::Severity::info) continue;
      if (!alarms_.contains(incident->id)) alarms_[incident->id] = {finding, now};
      alarms_[incident->id].last_open = now;
      const auto sight = [&](const std::string& runner) {
        auto& seen = sightings_[{finding.key.kind, finding.pool, runner}];
        if (seen.empty() || seen.back().to < now - tick) seen.push_back({now, now, finding.cause, finding.summary});
        seen.back().to = now;
      };
      sight("");
      if (finding.runs_on().empty()) std::ranges::for_each(finding.runner_names(), sight);
    }
  }

  void note_job_causes() {
    const fleet::Overview overview = scenario_.monitor().overview(scenario_.world.now - scenario_.github_clock_lead);
    for (const auto& [_, run] : overview.fleet.runs) {
      for (const auto& [id, job] : run.jobs) {
        if (job.cause) job_causes_[id] = *job.cause;
      }
    }
  }

  static bool is_about(const Alarm& alarm, const Fault& fault) {
    return alarm.finding.key.kind == fault.kind && alarm.finding.pool == fault.pool && alarm.opened <= fault.until &&
           alarm.last_open >= fault.began;
  }

  void complain(Time at, const std::string& what) {
    score_.errors.push_back(fmt::format("seed {} at {}: {}", seed_, iso_time(at), what));
  }

  // An incident that was open already counts only for a fault that would have opened one by itself.
  const Sighting* first_sighting(const Fault& fault) {
    const Sighting* first = nullptr;
    for (const std::string& runner : fault.runners.empty() ? std::set<std::string>{""} : fault.runners) {
      for (const Sighting& seen : sightings_[{fault.kind, fault.pool, runner}]) {
        const bool counts = seen.from <= fault.until && (seen.from >= fault.began || seen.to >= fault.earliest);
        if (counts && (!first || seen.from < first->from)) first = &seen;
      }
    }
    return first;
  }

  // Nothing is promised while GitHub can't be read, nor until it has been read again.
  bool is_blacked_out(const Fault& fault) const {
    const Time needed_until = fault.due != never ? fault.due : fault.began + std::max<Duration>(fault.length, 10min);
    return fault.kind != "monitor_blind" && fault.kind != "credential_expiring" &&
           std::ranges::any_of(stage_.blackouts, [&](const auto& blackout) {
             return blackout.first <= needed_until && blackout.second + 6min >= fault.began;
           });
  }

  void judge_faults() {
    for (const Fault& fault : stage_.faults) {
      if (fault.began > scenario_.world.now - 20min) continue;
      const Sighting* first = first_sighting(fault);
      if (fault.size || fault.has_a_length)
        score_.outcomes.push_back({sort_of_fleet(seed_), fault.story, fault.length, fault.size, first != nullptr});
      if (fault.failed_runs)
        score_.outcomes.push_back(
            {sort_of_fleet(seed_), "runs that a broken pool fails", {}, fault.failed_runs, first != nullptr});
      if (!fault.outlasts || is_blacked_out(fault)) continue;
      Score::Kind& kind = score_.kinds[fault.kind];
      ++kind.faults;
      if (!first) {
        ++kind.missed;
        complain(fault.began, fmt::format("missed {} in {}: {} ({})", fault.kind, fault.pool, fault.story,
                                          fault.size ? std::to_string(*fault.size) : describe(fault.length)));
      } else if (first->from >= fault.earliest) {
        judge_answer(fault, *first);
      }
    }
  }

  void judge_answer(const Fault& fault, const Sighting& first) {
    Score::Kind& kind = score_.kinds[fault.kind];
    if (fault.due != never) kind.slowest = std::max(kind.slowest, first.from - fault.began);
    if (first.from > fault.due) {
      ++kind.late;
      complain(fault.due, fmt::format("{} in {} was {} late: {}", fault.kind, fault.pool,
                                      describe(first.from - fault.due), fault.story));
    }
    if (fault.causes.empty()) return;
    score_.queue_causes.count(fault.causes.contains(first.cause));
    if (!fault.causes.contains(first.cause))
      complain(first.from, fmt::format("{} in {} was taken for {}: {}", *fault.causes.begin(), fault.pool, first.cause,
                                       first.summary));
  }

  void judge_alarms() {
    const Time now = scenario_.world.now;
    for (const auto& entry : alarms_) {
      const Alarm& alarm = entry.second;
      const auto fault = std::ranges::find_if(
          stage_.faults, [&](const Fault& each) { return is_about(alarm, each) && alarm.opened >= each.earliest; });
      if (fault == stage_.faults.end()) {
        ++score_.kinds[alarm.finding.key.kind].false_alarms;
        ++score_.fleets[sort_of_fleet(seed_)].false_alarms;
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
      // An outage of more than failure_window leaves hundreds without one.
      if (job_causes_[id] != truth && !stage_.rough)
        complain(*job.completed, fmt::format("a job's {} was taken for \"{}\"", truth, job_causes_[id]));
    }
  }

  std::uint64_t seed_;
  test::Scenario scenario_;
  Stage stage_;
  Workload workload_;
  std::optional<Acting> acting_;
  std::map<std::string, Alarm> alarms_;
  std::map<std::array<std::string, 3>, std::vector<Sighting>> sightings_;  // By kind, pool and runner.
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
  for (const auto& [sort, more] : other.fleets) {
    fleets[sort].days += more.days;
    fleets[sort].false_alarms += more.false_alarms;
  }
  outcomes.insert(outcomes.end(), other.outcomes.begin(), other.outcomes.end());
  never_ended += other.never_ended;
  acting.add(other.acting);
  jobs += other.jobs;
  slack_messages += other.slack_messages;
  webhook_events += other.webhook_events;
  errors.insert(errors.end(), other.errors.begin(), other.errors.end());
}

Score score_day(std::uint64_t seed, Weather weather, const Adjustment& adjust, const std::string& state_file,
                Duration length) {
  return Day(seed, weather, adjust, state_file).play(length);
}

}  // namespace runnerwatch::accuracy
