#include "actions/decide/policy.h"
#include "fleet/blame/verdict.h"

// Runners that are taken out of service, and registrations that are deleted.
namespace runnerwatch::actions {
namespace {

// A failure with a cause in the machine counts twice.
constexpr int evidence_for_a_drain = 4;
// Before what was refused or failed is tried again unasked.
constexpr Duration rest_after_a_setback = one_day;

// Null if it isn't listed.
const fleet::RunnerView* drained_runner(const fleet::Overview& overview, const std::string& name) {
  for (const fleet::RunnerView* view : runners_named(overview, name)) {
    if (view->runner->name == name && overview.fleet.drain_of(name, view->list->owner)) return view;
  }
  return nullptr;
}

bool was_tried_lately(const Scene& scene, Kind kind, const std::string& runner) {
  const Action* last = scene.memory.ledger.latest(kind, runner);
  // A sound runner should not stay out for a day because of one refusal.
  const Duration rest = kind == Kind::undrain ? 20 * scene.fleet.policy.interval : rest_after_a_setback;
  return last && (!last->is_over || (last->outcome != Outcome::done && last->at > scene.now - rest));
}

// Another list can have a runner of its name.
bool ran_on(const fleet::Fleet& fleet, const fleet::Job& job, const fleet::RunnerView& view) {
  if (job.runner_id == 0) return fleet.runner_of(job) == view.runner;
  return job.runner_id == view.runner->id && holds(fleet.lists_serving(fleet.repo_of(job)), view.list);
}

// Anyone's job can print that a disk is full, so only the repository's own runs count.
bool is_shown_to_fail(const Scene& scene, const detect::Finding& finding, const fleet::RunnerView& view) {
  const std::string& runner = view.runner->name;
  const fleet::OutOfService* earlier = find_in(scene.fleet.drains, runner);
  int evidence = 0;
  std::set<fleet::Id> runs;
  for (const detect::JobRef& named : finding.jobs) {
    const fleet::Job* job = named.runner == runner ? scene.fleet.find_job(named.run, named.id) : nullptr;
    if (!job || !ran_on(scene.fleet, *job, view) || (earlier && job->ended() < earlier->returned_at)) continue;
    if (scene.fleet.runs.at(job->run).from_fork == true) {
      evidence -= 2;
    } else if (scene.fleet.runs.at(job->run).from_fork || !scene.options.reads_first) {
      evidence += fleet::is_lost(scene.fleet, {job->cause.value_or("")}) ? 2 : 1;
      runs.insert(job->run);
    }
  }
  return evidence >= evidence_for_a_drain && runs.size() > 1;
}

bool can_spare_a_runner(const Scene& scene, const fleet::PoolView& pool, const detect::Finding& finding) {
  std::size_t gone = pool.drained.size();
  bool has_a_sound_one = false;
  for (const fleet::RunnerView& view : pool.runners) {
    const Action* drain = scene.memory.ledger.latest(Kind::drain, view.runner->name);
    gone += drain && (!drain->is_over || (drain->outcome == Outcome::dry_run && finding.names(drain->target))) ? 1 : 0;
    has_a_sound_one = has_a_sound_one || (view.runner->online && !finding.names(view.runner->name));
  }
  return has_a_sound_one &&
         static_cast<double>(gone + 1) <=
             scene.options.drain->max_share * static_cast<double>(pool.runners.size() + pool.drained.size());
}

void drain_failing_runners(const Scene& scene, const alert::Incident& incident) {
  const alert::WordedFinding& finding = incident.finding;
  const fleet::ScopedName name{finding.key.scope, finding.pool};
  const fleet::PoolView* pool = find_in(scene.overview.pools, name);
  // The drain ends the incident, whose last message tells of it. So the first must have gone.
  const bool is_told = scene.now > news_since(incident) + scene.timing.group_wait + scene.fleet.policy.interval / 3;
  if (!pool || !is_told || is_clearing(incident) || incident.silenced || scene.active("pool_failing", name)) return;
  for (const fleet::RunnerView& view : pool->runners) {
    const std::string& runner = view.runner->name;
    // What is to be put back is kept by name, so of two with one name only one can be out.
    if (view.runner->ephemeral || !finding.names(runner) || scene.fleet.drain_of(runner) ||
        !is_shown_to_fail(scene, finding, view) || was_tried_lately(scene, Kind::drain, runner) ||
        !can_spare_a_runner(scene, *pool, finding))
      continue;
    ask_for_drain(scene, view, {.reason = "it was failing jobs that its peers pass", .by = by_itself});
  }
}

bool was_put_back_by_hand(const fleet::RunnerView& view, const DrainChanges& changes, Duration interval) {
  const fleet::Runner& runner = *view.runner;
  if (changes.made_at == never || runner.seen_at < changes.made_at + 2 * interval) return false;
  if (changes.group == 0)
    return std::ranges::any_of(changes.labels,
                               [&](const std::string& label) { return runner.labels.has(lower(label)); });
  return runner.group ? runner.group != changes.group : view.job && view.job->started > changes.made_at + 2 * interval;
}

void end_drain_if_due(const Scene& scene, const std::string& name, const fleet::OutOfService& drain) {
  if (const Action* last = scene.memory.ledger.latest(Kind::undrain, name); last && !last->is_over) return;
  const fleet::RunnerView* view = drained_runner(scene.overview, name);
  const DrainChanges* changes = find_in(scene.memory.removals, name);
  if (view && changes && was_put_back_by_hand(*view, *changes, scene.fleet.policy.interval)) {
    scene.memory.removals.erase(name);
    ask_for_return(scene, name, by_itself, "someone has put it back on GitHub");
  } else if (drain.until <= scene.now && !was_tried_lately(scene, Kind::undrain, name)) {
    ask_for_return(scene, name, by_itself, "its time is up");
  } else if (!view && drain.since < scene.now - scene.fleet.policy.detect.forget_after &&
             scene.reason_to_wait().empty()) {
    scene.memory.removals.erase(name);
    ask_for_return(scene, name, by_itself, "it is no longer registered");
  }
}

bool is_leaked(const fleet::Policy& policy, const fleet::RunnerView& view, Duration after) {
  const fleet::Runner& runner = *view.runner;
  // What is only inferred could be a rack of machines that are switched off.
  const bool is_surely_ephemeral =
      fleet::given_as_ephemeral(runner, policy.rule_of({view.list->scope, runner.pool})) == true &&
      !runner.service.reused;
  return is_surely_ephemeral && runner.offline() && !runner.busy && !view.job && runner.presence.offline_for >= after;
}

}  // namespace

bool is_named(const std::string& list, const std::string& runner, const std::string& asked) {
  return equal_ignoring_case(runner, asked) ||
         (contains(asked, "/") && equal_ignoring_case(list + "/" + runner, asked));
}

std::vector<const fleet::RunnerView*> runners_named(const fleet::Overview& overview, const std::string& name) {
  std::vector<const fleet::RunnerView*> found;
  for (const auto& [_, pool] : overview.pools) {
    for (const auto* views : {&pool.runners, &pool.drained}) {
      for (const fleet::RunnerView& view : *views) {
        if (is_named(view.list->owner, view.runner->name, name)) found.push_back(&view);
      }
    }
  }
  return found;
}

Action& ask_for_drain(const Scene& scene, const fleet::RunnerView& view, fleet::OutOfService drain) {
  const std::string& name = view.runner->name;
  for (const alert::Incident* incident : scene.incidents) {
    if (drain.story.empty() && incident->finding.names(name) && !incident->finding.is_of_a_queue())
      drain.story = incident->story;
  }
  Ledger& ledger = scene.memory.ledger;
  Action& action = ledger.add({.kind = Kind::drain,
                               .target = name,
                               .by = drain.by,
                               .reason = drain.reason,
                               .place = view.list->owner,
                               .subject = view.runner->id,
                               .story = drain.story,
                               .until = drain.until},
                              scene.now);
  drain.list = view.list->owner;
  const fleet::OutOfService* earlier = scene.fleet.drain_of(name, drain.list);
  // One that still gets jobs must not be muted, so it counts as drained only once GitHub has done it.
  if (action.is_automatic() || (scene.options.drain && !scene.options.dry_run && !earlier)) return action;
  drain.since = earlier ? earlier->since : scene.now;
  scene.observer.take_drain(name, std::move(drain));
  if (!scene.options.drain)
    ledger.finish(action, Outcome::done,
                  "It counts as out of service. GitHub still gives it jobs, since actions.drain is not set.");
  return action;
}

Action& ask_for_return(const Scene& scene, const std::string& runner, const std::string& by,
                       const std::string& reason) {
  const fleet::RunnerView* view = drained_runner(scene.overview, runner);
  Ledger& ledger = scene.memory.ledger;
  Action& action = ledger.add({.kind = Kind::undrain,
                               .target = runner,
                               .by = by,
                               .reason = reason,
                               .place = view ? view->list->owner : "",
                               .subject = view ? view->runner->id : 0},
                              scene.now);
  const Action* drain = ledger.latest(Kind::drain, runner);
  if (view && (scene.memory.removals.contains(runner) || (drain && !drain->is_over))) return action;
  scene.memory.removals.erase(runner);
  scene.observer.take_return(runner, scene.now);
  ledger.finish(action, Outcome::done, "It counts as in service again. There was nothing to put back on GitHub.");
  return action;
}

std::vector<const Action*> ask_for_pruning(const Scene& scene, Duration after, const std::string& by) {
  // So that the ledger keeps the rest, and other actions get their turns.
  const std::size_t most = by == by_itself ? 10 : 1000;
  const auto is_unfinished = [](const auto& entry) {
    return entry.second.kind == Kind::prune && !entry.second.is_over;
  };
  std::vector<const Action*> asked;
  if (std::ranges::any_of(scene.memory.ledger.actions, is_unfinished) && by == by_itself) return asked;
  for (const auto& [_, pool] : scene.overview.pools) {
    for (const fleet::RunnerView& view : pool.runners) {
      const fleet::Runner& runner = *view.runner;
      if (asked.size() == most || !is_leaked(scene.fleet.policy, view, after)) continue;
      // A list shows it for a moment after it has been deleted.
      const Action* last = scene.memory.ledger.latest(Kind::prune, runner.name);
      if (last && last->subject == runner.id &&
          (!last->is_over || last->outcome == Outcome::done ||
           (by == by_itself && last->at > scene.now - rest_after_a_setback)))
        continue;
      asked.push_back(&scene.memory.ledger.add(
          {.kind = Kind::prune,
           .target = runner.name,
           .by = by,
           .reason = "it is ephemeral, and has been offline for " + describe(runner.presence.offline_for),
           .place = view.list->owner,
           .subject = runner.id},
          scene.now));
    }
  }
  return asked;
}

void review_drains(const Scene& scene) {
  for (const auto& [name, drain] : std::map(scene.fleet.drains)) {
    if (drain.returned_at == never) end_drain_if_due(scene, name, drain);
  }
  if (!scene.reason_to_wait().empty()) return;
  if (scene.options.prune) ask_for_pruning(scene, scene.options.prune->after, by_itself);
  if (!scene.options.drain || !scene.options.drain->automatic) return;
  for (const alert::Incident* incident : scene.incidents) {
    if (incident->finding.key.kind == "runner_failing") drain_failing_runners(scene, *incident);
  }
}

}  // namespace runnerwatch::actions
