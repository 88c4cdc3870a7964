#include "alert/stories/news.h"

#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

using Reason = News::Reason;
using Cause = Snapshot::Cause;

constexpr std::size_t growth_that_is_news = 3;

std::optional<Reason> reason_to_tell(const Cause& cause, const Snapshot& told) {
  const auto was_told = [&](bool as_symptom) {
    return std::ranges::any_of(told.causes,
                               [&](const Cause& each) { return each.is_like(cause) && each.is_symptom == as_symptom; });
  };
  if (!cause.may_be_news || was_told(false) || was_told(cause.is_symptom)) return std::nullopt;
  if (!cause.leads) return Reason::another_cause;
  const bool follows_the_lead = detect::rank_of(cause.kind) > detect::rank_of(told.lead.kind);
  if (was_told(true) || (follows_the_lead && !cause.is_symptom)) return Reason::outlasted_its_cause;
  const bool is_of_a_known_kind = std::ranges::count(told.causes, cause.kind, &Cause::kind) > 0;
  if (cause.kind != told.lead.kind || !is_of_a_known_kind) return Reason::cause_found;
  return cause.kind == "github_degraded" ? Reason::now_holds_up_jobs : Reason::cause_changed;
}

std::optional<News> new_cause(const Snapshot& told, const Snapshot& now, bool is_time_for_more) {
  if (!now.has_own_cause) return std::nullopt;
  for (const Cause& cause : now.causes) {
    if (const auto reason = reason_to_tell(cause, told)) return News{*reason, cause.incident};
  }
  for (const auto& [cause, incident] : now.machine_causes) {
    if (!incident.empty() && !told.machine_causes.contains(cause))
      return News{Reason::machine_shows_why, incident, cause};
  }
  if (now.has_spread && !told.has_spread) return News{Reason::spread};
  if (now.has_spread && !now.dead_pool.empty() && told.dead_pool.empty()) return News{Reason::pool_died, now.dead_pool};
  for (const Snapshot::HitPool& hit : now.hit_pools) {
    if (told.counts(hit, now) && !told.knows(hit) &&
        (is_time_for_more || !now.has_several_leads || told.hit_pools.empty()))
      return News{hit.is_dead ? Reason::pool_died : Reason::pool_lost_more, hit.incident};
  }
  const bool names_other_runners = now.lead == told.lead && !now.runners.empty() && !told.runners.empty() &&
                                   std::ranges::find_first_of(now.runners, told.runners) == now.runners.end();
  // Each unwell runner needs mending by itself, and nothing else would name it.
  const bool adds_an_unwell_runner = now.lead == told.lead && detect::detector_of(now.lead.kind)->takes_the_blame &&
                                     is_time_for_more && !std::ranges::includes(told.runners, now.runners);
  return names_other_runners || adds_an_unwell_runner ? std::optional(News{Reason::other_runners}) : std::nullopt;
}

std::vector<News::Growth> growth_between(const Reach& told, const Reach& now) {
  using enum News::Growth::Of;
  // A wait is no trouble until it is overdue.
  std::vector<News::Growth> growth{{pools, told.pools, now.pools},
                                   {runners, told.runners, now.runners},
                                   {queues, told.queues, now.queues},
                                   {jobs, told.jobs(), now.has_overdue_job ? now.jobs() : now.interrupted}};
  std::erase_if(growth, [](const News::Growth& each) {
    return each.to < growth_that_is_news * std::max<std::size_t>(each.from, 1);
  });
  return growth;
}

}  // namespace

std::vector<News> news_between(const Snapshot& told, const Snapshot& now, bool is_time_for_more) {
  std::vector<News> news;
  if (now.severity > told.eased_to)
    news.push_back({.reason = now.severity > told.severity ? Reason::severity_rose : Reason::relapsed,
                    .rose_from = told.eased_to});
  if (auto cause = new_cause(told, now, is_time_for_more)) {
    // Under another cause its reach is counted otherwise.
    news.push_back(std::move(*cause));
  } else if (auto growth = growth_between(told.reach, now.reach);
             now.growth_is_news && !growth.empty() && (is_time_for_more || !news.empty())) {
    news.push_back({.growth = std::move(growth)});
  }
  return news;
}

}  // namespace runnerwatch::alert
