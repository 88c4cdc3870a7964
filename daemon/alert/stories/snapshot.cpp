#include "alert/stories/snapshot.h"

namespace runnerwatch::alert {
namespace {

void add_causes(Snapshot& snapshot, const Story& story) {
  const std::set<const Incident*> causes(story.causes.begin(), story.causes.end());
  const std::set<const Incident*> leads(story.leads.begin(), story.leads.end());
  for (const Incident* incident : story.shown) {
    const detect::Finding& finding = incident->finding;
    const bool is_a_cause = causes.contains(incident);
    const Snapshot::Cause cause{finding.key.kind,
                                std::string(finding.sort()),
                                finding.deadline(),
                                !incident->caused_by.empty(),
                                incident->id,
                                leads.contains(incident),
                                is_a_cause && finding.cause != "unknown" && !finding.is_a_draining_queue()};
    const auto is_the_same = [&](const Snapshot::Cause& other) {
      return other.is_like(cause) && other.is_symptom == cause.is_symptom && other.may_be_news == cause.may_be_news;
    };
    if (std::ranges::none_of(snapshot.causes, is_the_same)) snapshot.causes.push_back(cause);
    for (const detect::RunnerCause& shown : finding.host_causes) {
      std::string& news_of = snapshot.machine_causes[shown.cause];
      if (news_of.empty() && is_a_cause) news_of = incident->id;
    }
  }
}

}  // namespace

Snapshot snapshot_of(const Story& story) {
  const detect::Finding& lead = story.lead();
  Snapshot snapshot{.severity = story.severity, .eased_to = story.severity, .reach = story.reach, .lead = lead.key};
  add_causes(snapshot, story);
  for (const Incident* incident : story.leads) {
    const detect::Finding& finding = incident->finding;
    if (finding.pool_is_down() && snapshot.dead_pool.empty()) snapshot.dead_pool = incident->id;
    const bool is_hit = finding.pool_is_down() || finding.severity == detect::Severity::critical;
    if (is_hit && finding.is_a_heartbeat_loss() && !finding.churns())
      snapshot.hit_pools.push_back(
          {incident->id, finding.pool_is_down(), finding.has_losses_after(incident->opened_at)});
  }
  snapshot.has_several_leads = story.leads.size() > 1;
  if (!snapshot.has_several_leads && !lead.churns()) snapshot.runners = lead.runner_names();
  // A busy afternoon fills one queue after another, which is no news.
  snapshot.has_spread = snapshot.has_several_leads && story.leads.front()->caused_by.empty() && !lead.is_a_full_queue();
  snapshot.has_own_cause = !story.causes.empty();
  snapshot.growth_is_news =
      snapshot.has_own_cause && !lead.is_a_draining_queue() && !lead.is_a_full_queue() && !lead.is_githubs_outage();
  snapshot.runners_churn = lead.churns();
  return snapshot;
}

bool Snapshot::knows(const HitPool& hit) const {
  return std::ranges::any_of(
      hit_pools, [&](const HitPool& told) { return told.incident == hit.incident && told.is_dead == hit.is_dead; });
}

void Snapshot::remember(const Snapshot& now) {
  // What was told as a symptom is news again if it outlasts its cause.
  std::erase_if(causes, [&](const Cause& told) {
    return std::ranges::any_of(
        now.causes, [&](const Cause& cause) { return cause.is_like(told) && (cause.is_symptom || !told.is_symptom); });
  });
  for (const Cause& cause : now.causes) causes.push_back({cause.kind, cause.sort, cause.deadline, cause.is_symptom});
  machine_causes.insert(now.machine_causes.begin(), now.machine_causes.end());
  has_spread = has_spread || now.has_spread;
  if (dead_pool.empty()) dead_pool = now.dead_pool;
  for (const HitPool& hit : now.hit_pools) {
    if (counts(hit, now) && !knows(hit)) hit_pools.push_back(hit);
  }
  severity = eased_to = now.severity;
  reach = now.reach;
  lead = now.lead;
  runners = now.runners;
}

void Snapshot::remember_reminder(const Snapshot& now) {
  const Reach widest = reach;
  const detect::Severity worst = std::max(severity, now.severity);
  remember(now);
  reach.widen_to(widest);
  severity = worst;
}

void Snapshot::ease_to(const Snapshot& now) {
  eased_to = std::min(eased_to, now.severity);
  if (now.runners_churn) return;
  reach.runners = std::min(reach.runners, now.reach.runners);
  std::erase_if(hit_pools, [&](const HitPool& told) { return told.is_dead && !now.knows(told); });
}

void Snapshot::forget(const Incident& last_of_its_kind) {
  std::erase_if(causes, [&](const Cause& told) { return told.kind == last_of_its_kind.finding.key.kind; });
  if (!last_of_its_kind.finding.is_a_heartbeat_loss()) return;
  machine_causes.clear();
  hit_pools.clear();
  dead_pool.clear();
  has_spread = false;
}

void Snapshot::absorb(const Snapshot& other) {
  causes.insert(causes.end(), other.causes.begin(), other.causes.end());
  machine_causes.insert(other.machine_causes.begin(), other.machine_causes.end());
  hit_pools.insert(hit_pools.end(), other.hit_pools.begin(), other.hit_pools.end());
  has_spread = has_spread || other.has_spread;
  if (dead_pool.empty()) dead_pool = other.dead_pool;
  Reach together = other.reach;
  together.queues += reach.queues;
  together.waiting += reach.waiting;
  reach.widen_to(together);
}

}  // namespace runnerwatch::alert
