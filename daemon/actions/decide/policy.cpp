#include "actions/decide/policy.h"

namespace runnerwatch::actions {
namespace {

void add_drains(std::map<std::string, StoryActions>& done, const Memory& memory, const fleet::Fleet& fleet) {
  for (const auto& [_, action] : memory.ledger.actions) {
    if (action.kind != Kind::drain || action.story.empty() || fleet.drain_of(action.target, action.place)) continue;
    std::vector<std::string>& failed = done[action.story].not_drained;
    std::erase(failed, action.target);
    if (action.outcome == Outcome::failed) failed.push_back(action.target);
  }
  for (const auto& [name, drain] : fleet.drains) {
    if (drain.story.empty() || drain.returned_at != never) continue;
    done[drain.story].drained.push_back(name);
    if (drain.by != by_itself) done[drain.story].askers.insert(drain.by);
  }
}

}  // namespace

const alert::Incident* Scene::active(std::string_view kind, const fleet::ScopedName& subject) const {
  const auto found = std::ranges::find_if(incidents, [&](const alert::Incident* incident) {
    const detect::Key& key = incident->finding.key;
    return key.kind == kind && key.scope == subject.scope && key.subject == subject.name && !is_clearing(*incident);
  });
  return found == incidents.end() ? nullptr : *found;
}

std::string Scene::reason_to_wait() const {
  if (!overview.visibility.is_ready() || overview.visibility.worst() != fleet::Sight::seen)
    return "the whole fleet to be read in time";
  for (const alert::Incident* incident : incidents) {
    const detect::Finding& finding = incident->finding;
    if (is_clearing(*incident)) continue;
    if (finding.key.kind == "monitor_late") return "the whole fleet to be read in time";
    if (finding.is_githubs_outage()) return "GitHub to recover";
  }
  return "";
}

std::map<std::string, StoryActions> actions_by_story(const Memory& memory, const fleet::Fleet& fleet) {
  std::map<std::string, StoryActions> done;
  for (const auto& [id, lost] : memory.lost_runs) {
    if (lost.story.empty()) continue;
    const Action* action = find_in(memory.ledger.actions, lost.action);
    if (action && !action->is_automatic()) done[lost.story].askers.insert(action->by);
    if (action && action->outcome == Outcome::done) {
      done[lost.story].rerun_jobs += action->jobs;
    } else if (action && action->outcome == Outcome::dry_run) {
      done[lost.story].dry_run_jobs += action->jobs;
    } else if (action && action->has_come_to_nothing()) {
      done[lost.story].refused_jobs += action->jobs;
    } else if (rerun_of(memory, id, lost.jobs.front().id) == JobNote::Rerun::planned) {
      done[lost.story].waiting_jobs += lost.jobs.size();
    }
  }
  add_drains(done, memory, fleet);
  return done;
}

}  // namespace runnerwatch::actions
