#include "alert/announce/last_message.h"
#include "text/story.h"

namespace runnerwatch::alert {
namespace {

// It has the story's worst, and no lists.
Delivery summed_up(const std::string& id, const Thread& thread, const Incident& model) {
  const Totals& totals = thread.totals;
  Incident incident{
      .id = id,
      .finding = {{.key = {totals.kind.empty() ? thread.key.kind : totals.kind, thread.key.scope, thread.key.subject},
                   .severity = totals.severity,
                   .since = totals.since},
                  totals.title,
                  totals.summary},
      .clear_since = totals.ended,
      .story = thread.story};
  incident.finding.links = model.finding.links;
  incident.actions = model.actions;
  incident.finding.owners = model.finding.owners;
  return {.event = Event::resolved,
          .incident = std::move(incident),
          .story = StoryNotes{.id = thread.story, .lead = model.id, .key = thread.key}};
}

}  // namespace

Delivery story_so_far(const std::string& id, const Thread& thread, const Story& story) {
  const Incident& lead = *story.leads.front();
  Delivery delivery{.incident = lead, .story = StoryNotes{thread.story, lead.id, story.shown.size(), thread.key}};
  delivery.incident.id = id;
  WordedFinding& finding = delivery.incident.finding;
  finding.severity = story.severity;
  finding.since = std::min(finding.since, thread.totals.since);
  finding.jobs.clear();
  delivery.incident.earlier_jobs.clear();
  finding.waiting.clear();
  delivery.story->reach = text::reach_of(story);
  delivery.story->details = text::details_of(story);
  for (const Incident* member : story.shown) {
    std::ranges::copy(member->finding.owners, std::back_inserter(finding.owners));
    delivery.story->has_losses =
        delivery.story->has_losses || std::ranges::any_of(member->finding.jobs, &detect::JobRef::failed);
  }
  sort_unique(finding.owners);
  if (story.leads.size() == 1) return delivery;
  finding.title = text::title_of(story);
  finding.summary = text::summary_of(story);
  finding.advice = text::advice_for(story);
  finding.pool = finding.impact = "";
  finding.evidence.clear();
  finding.runners.clear();
  return delivery;
}

Delivery end_of_story(const std::string& id, const Thread& thread, const Incident& last, Time now) {
  Delivery delivery = summed_up(id, thread, last);
  delivery.incident.ending = text::ending_of(thread.totals, last);
  delivery.incident.resolved_at = now;
  delivery.incident.ended_unseen = last.ended_unseen;
  StoryNotes& notes = *delivery.story;
  notes.incidents = thread.totals.incidents();
  if (notes.incidents > 1) notes.reach = text::in_words(thread.totals.peak);
  notes.cost = text::cost_of(thread.totals);
  notes.lost_jobs = thread.totals.more_failed ? 0 : thread.totals.failed_jobs + thread.totals.cut_off_jobs;
  notes.stories_with_losses = {thread.totals.stories_with_losses.begin(), thread.totals.stories_with_losses.end()};
  return delivery;
}

Delivery end_by_absorption(const std::string& id, const Thread& thread, const Story& absorber, Time now) {
  Delivery delivery = summed_up(id, thread, *absorber.leads.front());
  delivery.incident.ending = text::ending_as_part_of(absorber);
  delivery.incident.resolved_at = delivery.incident.clear_since = now;
  delivery.story->is_absorbed = true;
  return delivery;
}

}  // namespace runnerwatch::alert
