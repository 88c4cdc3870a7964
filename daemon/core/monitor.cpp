#include "core/monitor.h"

#include <spdlog/spdlog.h>

#include "text/actions.h"
#include "text/chat_message.h"
#include "text/finding.h"
#include "text/timeline.h"

namespace runnerwatch::core {
namespace {

// Those of the incidents, and those whose loss is too slight for one, since someone may ask about their jobs.
machines::Losses lost_runners(const fleet::Overview& overview, const alert::IncidentBook& book) {
  machines::Losses lost;
  if (!overview.fleet.prometheus.is_configured) return lost;
  for (const auto& [_, incident] : book.memory().incidents) {
    for (const detect::RunnerRef& runner : incident.finding.runners) {
      if (runner.lost) lost.try_emplace(runner.name, *runner.lost);
    }
  }
  for (const auto& [_, pool] : overview.pools) {
    for (const fleet::Job* job : pool.jobs) {
      if (fleet::lost_its_runner(*job))
        lost.try_emplace(job->runner_name, fleet::window_of_lost_job(overview.fleet.policy, *job));
    }
  }
  return lost;
}

fleet::Policy policy_in(const Options& options) {
  fleet::Policy policy = options.policy;
  policy.reruns_lost_jobs = options.actions.rerun.has_value();
  return policy;
}

}  // namespace

Monitor::Monitor(const Options& options, State state, Time now, std::uint64_t seed)
    : options_(options),
      observer_(fleet::resume(std::move(state.fleet), policy_in(options), options.github.api_url, now)),
      poller_(options.github, options.plan, observer_, std::move(state.reading)),
      book_(std::move(state.book), {text::word_finding, text::word_ending}, seed),
      dispatcher_(options, std::move(state.destinations), now),
      actor_(std::move(state.actions), observer_),
      evaluated_at_(now) {
  configure_actor();
  if (fleet::was_read_elsewhere(fleet_, options.github.api_url)) start_over();
}

// What was known of one server says nothing of another.
void Monitor::start_over() {
  observer_.start_over(policy_in(options_), options_.github.api_url, evaluated_at_);
  poller_.start_over(options_.github);
  book_.abandon(fleet_.server, evaluated_at_);
  actor_.start_over();
  journal_ = {};
  ready_ = false;
}

std::vector<http::Call> Monitor::read(Time now) {
  std::vector<http::Call> calls = poller_.advance(now);
  // Without the query, which for a log holds a signature.
  for (const http::Call& call : calls)
    spdlog::debug("{} {}: {}", call.request.method, http::without_query(call.request.url), call.why);
  return calls;
}

Monitor::Step Monitor::advance(Time now) {
  // A large fleet is planned and judged in steps of their own, so that no step is long.
  const bool has_time = !fleet_.is_large() || now < poller_.replan_at();
  Step step{.github = read(now)};
  // Its first pages are old by the time that it ends.
  if (poller_.take_long_listing()) evaluate_at_ = now;
  if (has_time && now >= evaluate_at_) evaluate(now, step);
  step.prometheus = machines_.advance();
  actions::Calls calls = actor_.advance(now);
  std::ranges::move(calls.reads, std::back_inserter(step.github));
  step.writes = std::move(calls.writes);
  if (actor_.take_changed() || !step.writes.empty()) change_ = std::max(change_, Change::deliveries);
  dispatcher_.advance(now, book_, step.receivers);
  history_.add(dispatcher_.take_messages(now));
  step.change =
      std::max(std::exchange(change_, Change::none), dispatcher_.take_changed() ? Change::deliveries : Change::none);
  return step;
}

Time Monitor::next_wake(Time now) const {
  return std::max(std::min({poller_.next_wake(now), evaluate_at_, dispatcher_.next_wake(), actor_.next_wake()}), now);
}

void Monitor::withhold(const std::vector<http::Call>& writes, Time now) {
  for (const http::Call& call : writes)
    call.done(http::Error{.message = "its intent can't be stored", .was_not_sent = true}, now);
}

void Monitor::configure_actor() {
  actions::Options allowed = options_.actions;
  allowed.dry_run = allowed.dry_run || options_.dry_run;
  actor_.configure(allowed, options_.github.api_url);
}

std::vector<const actions::Action*> Monitor::ask_for(const actions::Request& request, Time now) {
  take_change();
  return actor_.take(request, overview(now), book_.open());
}

void Monitor::act(const fleet::Overview& seen, alert::IncidentBook::Changes& changes) {
  actor_.review(seen, book_.open(), options_.timing);
  std::map<std::string, alert::ActionsTaken> taken;

  for (const auto& [story, done] : actions::actions_by_story(actor_.memory(), fleet_))
    taken[story] = {text::in_words(done, options_.commands),
                    actor_.options().dry_run ? 0 : done.rerun_jobs + done.waiting_jobs};
  book_.note_actions(taken, changes);
}

void Monitor::conclude(Time now) {
  Step unsent;
  evaluate(now, unsent);
}

void Monitor::reconfigure(const Options& options) {
  options_ = options;
  if (options.github.api_url == fleet_.server) {
    observer_.take_policy(policy_in(options));
    poller_.reconfigure(options.github);
  } else {
    start_over();
  }
  dispatcher_.reconfigure(options);
  configure_actor();
  take_change();
}

bool Monitor::take_hint(fleet::JobHint hint, Time now) {
  poller_.plan_soon();
  return observer_.take_webhook(std::move(hint), now);
}

const alert::Silence& Monitor::add_silence(alert::Silence silence, Time now) {
  const alert::Silence& added = book_.add_silence(std::move(silence), now);
  spdlog::info("silence {} holds from {} until {}: {}", added.id, readable_time(added.starts),
               readable_time(added.ends), added.reason);
  take_change();
  return added;
}

bool Monitor::expire_silence(const std::string& id, Time now) {
  take_change();
  const bool existed = book_.expire_silence(id, now);
  if (existed) spdlog::info("silence {} was ended early", id);
  return existed;
}

const alert::Incident* Monitor::acknowledge(const std::string& id, const std::string& by, Time now) {
  const alert::Incident* incident = book_.acknowledge(id, by, now);
  if (incident && incident->acknowledged->at == now) {
    spdlog::info("{} acknowledged story {}", by, incident->story);
    history_.add(std::vector<TimelineEntry>{
        {now, incident->id, incident->story, "acknowledged", text::timeline_line("acknowledged", *incident)}});
    take_change();
  }
  return incident;
}

void Monitor::send_summary(const std::vector<std::string>& headlines, Time now) {
  dispatcher_.send_summary(text::summary_of_the_week(headlines, fleet_.policy, now), now);
}

History& Monitor::history() {
  history_.add(observer_.take_out_records());
  return history_;
}

// From outside.
void Monitor::take_change() {
  evaluate_at_ = long_ago;
  change_ = Change::incidents;
}

// Before a job's cause is counted, an incident gets its chance to take the blame.
void Monitor::learn_from_incidents() {
  for (const auto& [key, incident] : book_.memory().incidents) {
    const detect::Finding& finding = incident.finding;
    if (finding.is_a_fault_of_a_queue())
      observer_.take_fault_in_queue({key.scope, key.subject}, finding.since, finding.confirmed_at);
    const detect::Detector* detector = detect::detector_of(key.kind);
    if (!detector || !detector->takes_the_blame) continue;
    for (const detect::JobRef& job : finding.jobs) observer_.take_blame(key.scope, key.kind, job.run, job.id);
  }
}

void Monitor::evaluate(Time now, Step& step) {
  observer_.tidy(now);
  const fleet::Overview seen = overview(now);
  const Duration interval = fleet_.policy.interval;
  auto changes = book_.update(seen, options_.timing);
  learn_from_incidents();
  act(seen, changes);
  metrics_.update(seen, observer_.take_out_events());
  machines_.plan(options_.machines, lost_runners(seen, book_), now);
  journal_.note(seen, changes);
  history().add(timeline_.note(book_, changes, now));
  history_.sample(seen, std::min(now - std::exchange(evaluated_at_, now), interval));
  alert::Incidents resolved;
  for (const alert::Record& incident : changes.resolved) {
    history_.add(incident.at_its_worst());
    resolved.push_back(&incident);
  }
  const bool was_ready = std::exchange(ready_, ready_ || seen.visibility.is_ready());
  if (auto ping = heartbeat_.ping_if_due(options_.dry_run ? "" : options_.heartbeat_url, seen))
    step.receivers.requests.push_back(std::move(*ping));
  if (auto call = status_page_.read_if_due(options_.github.status_url, observer_, now))
    step.receivers.requests.push_back(std::move(*call));
  // More often at a start, when someone is likely to be waiting for the first answer.
  const bool starting = !ready_ && now < fleet_.started + interval;
  const Duration pause = std::min<Duration>(interval / 6, starting ? 250ms : 5s) * (fleet_.is_large() ? 2 : 1);
  evaluate_at_ = std::min(now + pause, dispatcher_.announce(book_.open(), resolved, now));
  if (dispatcher_.take_changed() || !changes.opened.empty() || !changes.resolved.empty() || ready_ != was_ready)
    change_ = Change::incidents;
}

}  // namespace runnerwatch::core
