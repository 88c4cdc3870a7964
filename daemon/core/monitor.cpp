#include "core/monitor.h"

#include <fmt/format.h>

#include "detect/detector.h"
#include "fleet/blame/verdict.h"
#include "fleet/observe/observer.h"
#include "fleet/observe/resume.h"

namespace runnerwatch::core {
namespace {

// Those of the incidents, and those whose loss is too slight for one, since someone may ask about their jobs.
machines::Losses lost_runners(const fleet::Survey& survey, const alert::IncidentBook& book) {
  machines::Losses lost;
  if (!survey.fleet.prometheus.is_configured) return lost;
  for (const auto& [_, incident] : book.memory().incidents) {
    for (const detect::RunnerRef& runner : incident.finding.runners) {
      if (runner.lost) lost.try_emplace(runner.name, *runner.lost);
    }
  }
  for (const auto& [_, pool] : survey.pools) {
    for (const fleet::Job* job : pool.jobs) {
      if (fleet::lost_its_runner(*job))
        lost.try_emplace(job->runner_name, fleet::window_of_lost_job(survey.fleet.policy, *job));
    }
  }
  return lost;
}

void keep_faults_from_becoming_usual(fleet::Fleet& fleet, const alert::IncidentBook& book) {
  for (const auto& [key, incident] : book.memory().incidents) {
    const detect::Finding& finding = incident.finding;
    if (finding.is_a_fault_of_a_queue())
      fleet::note_fault_in_queue(fleet, {key.scope, key.subject}, finding.since, finding.confirmed_at);
  }
}

}  // namespace

Monitor::Monitor(const Options& options, State state, Time now, std::uint64_t seed)
    : options_(options),
      fleet_(fleet::resume(std::move(state.fleet), options.policy, options.github.api_url, now)),
      poller_(options.github, options.plan, fleet_, std::move(state.reading)),
      book_(std::move(state.book), seed),
      audiences_(options, std::move(state.audiences)),
      evaluated_at_(now),
      evaluate_at_(options.plan.once ? never : long_ago) {
  if (fleet::was_read_elsewhere(fleet_, options.github.api_url)) start_over();
}

// What was known of one server says nothing of another.
void Monitor::start_over() {
  history_.take_records(fleet_);
  fleet_ = fleet::resume({}, options_.policy, options_.github.api_url, evaluated_at_);
  poller_.start_over(options_.github);
  book_.abandon(fmt::format("GitHub is now read at {}, so nothing shows whether this is mended.", fleet_.server),
                evaluated_at_);
  journal_ = {};
  ready_ = false;
}

Monitor::Step Monitor::advance(Time now) {
  // A large fleet is planned, judged and stored in steps of their own, so that no step is long.
  const bool has_time = !fleet_.is_large() || now < poller_.replan_at();
  Step step{.github = poller_.advance(now)};
  for (const http::Call& call : step.github) log_read(call);
  // Its first pages are old by the time that it ends.
  if (poller_.take_long_listing() && !options_.plan.once) evaluate_at_ = now;
  const bool evaluates = has_time && now >= evaluate_at_;
  if (evaluates) evaluate(now, step);
  step.prometheus = machines_.advance();
  audiences_.advance(now, book_, step.receivers);
  history_.add(audiences_.take_messages(now));
  if (audiences_.take_changed()) {
    step.unsaved = std::max(step.unsaved, Unsaved::alerts);
  } else if (has_time && !evaluates && fleet_.is_large() && now >= store_at_) {
    store(now, Unsaved::routine, step);
  }
  if (std::exchange(history_is_wanted_, false) && history().has_records())
    step.unsaved = std::max(step.unsaved, fleet_.is_large() ? Unsaved::news : Unsaved::everything);
  return step;
}

Time Monitor::next_wake(Time now) const {
  const Time storing = fleet_.is_large() ? store_at_ : never;
  return std::max(std::min({poller_.next_wake(now), evaluate_at_, storing, audiences_.next_wake()}), now);
}

void Monitor::conclude(Time now) {
  Step unsent;
  evaluate(now, unsent);
}

void Monitor::reconfigure(const Options& options) {
  options_ = options;
  if (options.github.api_url == fleet_.server) {
    fleet::change_policy(fleet_, options.policy);
    poller_.reconfigure(options.github);
  } else {
    start_over();
  }
  audiences_.reconfigure(options);
  evaluate_and_store_soon();
}

bool Monitor::take_hint(fleet::JobHint hint, Time now) {
  poller_.plan_soon();
  return fleet::observe_hint(fleet_, std::move(hint), now);
}

const alert::Silence& Monitor::add_silence(alert::Silence silence, Time now) {
  const alert::Silence& added = book_.add_silence(std::move(silence), now);
  log_silence(added);
  evaluate_and_store_soon();
  return added;
}

bool Monitor::expire_silence(const std::string& id, Time now) {
  evaluate_and_store_soon();
  const bool existed = book_.expire_silence(id, now);
  if (existed) log_expiry(id);
  return existed;
}

History& Monitor::history() {
  history_.take_records(fleet_);
  return history_;
}

void Monitor::evaluate_and_store_soon() { evaluate_at_ = store_at_ = long_ago; }

// Before a job's cause is counted, an incident gets its chance to take the blame.
void Monitor::settle_blame() {
  for (const auto& [key, incident] : book_.memory().incidents) {
    const detect::Detector* detector = detect::detector_of(key.kind);
    if (!detector || !detector->takes_the_blame) continue;
    for (const detect::JobRef& job : incident.finding.jobs)
      fleet::cover_job(fleet_, key.scope, key.kind, job.run, job.id);
  }
  fleet::count_causes(fleet_);
}

void Monitor::evaluate(Time now, Step& step) {
  fleet::tidy(fleet_, now);
  const fleet::Survey seen = survey(now);
  const Duration interval = fleet_.policy.interval;
  const auto changes = book_.update(seen, options_.timing);
  settle_blame();
  keep_faults_from_becoming_usual(fleet_, book_);
  metrics_.update(seen, std::exchange(fleet_.events, {}));
  if (!options_.plan.once) machines_.plan(options_.machines, lost_runners(seen, book_), now);
  journal_.note(seen, changes);
  history_.add(chronicle_.note(book_, changes, now));
  history_.sample(seen, std::min(now - std::exchange(evaluated_at_, now), interval));
  history_.take_records(fleet_);
  alert::Incidents resolved;
  for (const alert::Record& incident : changes.resolved) {
    history_.add(incident.at_its_worst());
    resolved.push_back(&incident);
  }
  const bool was_ready = std::exchange(ready_, ready_ || seen.visibility.is_ready());
  if (auto ping = heartbeat_.ping_if_due(options_.dry_run ? "" : options_.heartbeat_url, seen))
    step.receivers.requests.push_back(std::move(*ping));

  if (auto read = status_page_.read_if_due(options_.github.status_url, fleet_, now); read && !options_.plan.once)
    step.receivers.requests.push_back(std::move(*read));

  // More often at a start, when someone is likely to be waiting for the first answer.
  const bool starting = !ready_ && now < fleet_.started + interval;
  const Duration pause = std::min<Duration>(interval / 6, starting ? 250ms : 5s) * (fleet_.is_large() ? 2 : 1);
  evaluate_at_ = std::min(now + pause, audiences_.announce(book_.open(), resolved, now));

  // A message rests on what is known of the fleet, so that is stored with it.
  const bool has_news = audiences_.take_changed() || !changes.opened.empty() || !changes.resolved.empty();
  if (has_news || (!fleet_.is_large() && (ready_ != was_ready || now >= store_at_))) {
    store(now, fleet_.is_large() ? Unsaved::news : Unsaved::everything, step);
  } else if (store_at_ == long_ago) {
    store(now, Unsaved::alerts, step);
  }
}

void Monitor::store(Time now, Unsaved how_much, Step& step) {
  step.unsaved = how_much;
  store_at_ = now + std::min<Duration>(fleet_.policy.interval, 1min) / (fleet_.is_large() ? 4 : 1);
}

}  // namespace runnerwatch::core
