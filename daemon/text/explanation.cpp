#include "text/explanation.h"

#include <fmt/format.h>

#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using detect::ExplainedJob;
using detect::Explanation;

bool failed_to_start(const fleet::Run& run) {
  return run.jobs.empty() && (run.conclusion == "startup_failure" || run.conclusion == "failure");
}

std::string line_without_blame(const Explanation& explanation, const fleet::GatheredRuns& gathered) {
  const auto has_failed_fast = [](const ExplainedJob& each) { return each.verdict.cause == "fail_fast"; };
  if (std::ranges::any_of(explanation.jobs, has_failed_fast))
    return "The cause lies with another job, whose failure cancelled this; explain the whole run.";
  const fleet::Run& run = gathered.runs.begin()->second;
  if (explanation.total == 0) {
    if (!run.completed()) return "The run has no jobs yet.";
    return fmt::format("No runner was involved: the run ended as {} with no jobs.", run.conclusion);
  }
  const auto ended = std::ranges::count_if(
      explanation.jobs, [](const ExplainedJob& each) { return each.job->status == fleet::JobStatus::completed; });
  const auto has_failed = [](const ExplainedJob& each) { return each.job->conclusion == "failure"; };
  if (std::ranges::any_of(explanation.jobs, has_failed))
    return fmt::format("Nobody is to blame for the {} that did not succeed.", count_of(ended, "job"));
  if (ended > 0)
    return fmt::format("Nobody is to blame: {} cancelled, and none failed.", count_of(ended, "job was", "jobs were"));
  if (explanation.jobs.empty() && explanation.running == 0) {
    const int attempt = gathered.attempt != 0 ? gathered.attempt : run.attempt;
    return attempt > 1 && gathered.runs.size() == 1 && gathered.job == 0
               ? fmt::format("Nothing failed in attempt {}; add /attempts/{} for the one before.", attempt, attempt - 1)
               : "Nothing failed.";
  }
  return fmt::format("Nothing has failed so far: {} running and {} waiting.", explanation.running,
                     explanation.jobs.size());
}

std::string note_on_unread_logs(const Explanation& explanation) {
  const auto unread = std::ranges::count_if(explanation.jobs, [](const ExplainedJob& each) {
    const judge::Clues& clues = each.verdict.evidence.clues;
    const bool is_unread =
        clues.log.is_pending() || (clues.wants_log && clues.log.state == judge::Reading::State::unread);
    return each.verdict.blame == judge::Blame::unknown && is_unread;
  });
  return unread == 0 ? "" : fmt::format(", with {} not read yet", count_of(unread, "log"));
}

// Empty if nobody is to blame.
std::string line_of_blame(const Explanation& explanation) {
  using enum judge::Blame;
  std::vector<std::pair<std::string, std::size_t>> parties;
  for (const auto& [party, blame] : {std::pair{"the infrastructure", infrastructure},
                                     {"an outside service", external},
                                     {"the base branch", base},
                                     {"the change", job}}) {
    if (const std::size_t count = explanation.count(blame); count > 0) parties.emplace_back(party, count);
  }
  const std::size_t unclear = explanation.count(unknown);
  const std::string jobs = count_of(explanation.total, "job");
  if (parties.empty())
    return unclear == 0 ? ""
                        : fmt::format("It is unclear who is to blame for {} of {}{}.", unclear, jobs,
                                      note_on_unread_logs(explanation));
  const std::string rest =
      unclear == 0 ? "" : fmt::format(" For {} more it is unclear{}.", unclear, note_on_unread_logs(explanation));
  auto [first, count] = parties.front();
  if (parties.size() > 1) {
    std::string line = fmt::format("{} to blame: {} for {} of {}", parties.size() == 2 ? "Both are" : "Several are",
                                   first, count, jobs);
    for (std::size_t n = 1; n < parties.size(); ++n)
      line += fmt::format(", {} for {}", parties[n].first, parties[n].second);
    return line + "." + rest;
  }
  first = capitalised(first);
  const auto may_be_a_typo = [](const ExplainedJob& each) { return each.wait && each.wait->reason.may_be_a_typo; };
  if (explanation.count(infrastructure) > 0 && std::ranges::any_of(explanation.jobs, may_be_a_typo))
    return fmt::format("{} is to blame for {} of {}, unless runs-on is mistyped.{}", first, count, jobs, rest);
  const auto is_sure = [](const ExplainedJob& each) { return each.verdict.is_sure && each.verdict.blame != none; };
  if (std::ranges::none_of(explanation.jobs, is_sure))
    return fmt::format("{} is probably to blame, for {} of {}.{}", first, count, jobs, rest);
  const char* other = explanation.count(job) > 0 ? ", not the infrastructure" : ", not the change";
  return fmt::format("{} is to blame{}, for {} of {}.{}", first, unclear == 0 ? other : "", count, jobs, rest);
}

std::string what_is_left_out(const Explanation& explanation, const fleet::GatheredRuns& gathered) {
  const auto guesses = std::ranges::count_if(explanation.jobs, [](const ExplainedJob& each) {
    const judge::Clues& clues = each.verdict.evidence.clues;
    return each.verdict.blame == judge::Blame::job && clues.wants_log && clues.log.state != judge::Reading::State::read;
  });
  std::string note;
  if (guesses > 0) note = fmt::format(" The change is blamed for {} whose log was not read.", count_of(guesses, "job"));
  if (gathered.replaced_failures == 0) return note;
  return fmt::format("{} {} on this commit, and a later one took its place.", note,
                     count_of(gathered.replaced_failures, "earlier run failed", "earlier runs failed"));
}

std::string first_sentences(const Explanation& explanation, const fleet::GatheredRuns& gathered) {
  const std::string line = line_of_blame(explanation);
  const auto unapproved = std::ranges::count(
      gathered.runs, "action_required", [](const auto& entry) -> std::string_view { return entry.second.conclusion; });
  if (unapproved > 0) {
    const std::string waiting =
        count_of(unapproved, "run awaits", "runs await") + " a maintainer's approval, and can't start without it.";
    return line.empty() ? waiting : line + " " + waiting;
  }
  if (!gathered.holds.empty()) {
    const auto& [id, hold] = *gathered.holds.begin();
    const bool is_all_of_it = gathered.runs.size() == 1 && gathered.runs.at(id).jobs.empty();
    const std::string held =
        fmt::format("{} is {}.{}", is_all_of_it ? "The run" : fmt::format("Work of run {}", id), hold_in_words(hold),
                    hold.run == 0 ? "" : " Explain that run to see why it isn't over.");
    return line.empty() ? held : line + " " + held;
  }
  const auto unstarted =
      std::ranges::count_if(gathered.runs, [](const auto& entry) { return failed_to_start(entry.second); });
  if (unstarted == 0) return line.empty() ? line_without_blame(explanation, gathered) : line;
  const std::string runs = gathered.runs.size() == 1 ? "the run" : count_of(unstarted, "run");
  if (!line.empty())
    return fmt::format("{} Also, {} failed to start, most often for an error in a workflow file.", line, runs);
  return fmt::format("The change is to blame: {} failed to start, most often for an error in its workflow file.", runs);
}

}  // namespace

std::string hold_in_words(const fleet::Hold& hold) {
  const std::string group = hold.group.empty() ? "its concurrency group"
                                               : fmt::format("the concurrency group \"{}\"", short_name(hold.group));
  if (hold.run == 0) return fmt::format("held by {} until another run ends", group);
  const std::string name = hold.name.empty() ? "" : fmt::format(" (\"{}\")", short_name(hold.name));
  return fmt::format("held by {}, {}behind run {}{}{}", group, hold.group.empty() ? "probably " : "", hold.run, name,
                     hold.others_ahead > 0 ? fmt::format(" and {} more", hold.others_ahead) : "");
}

std::string verdict_line(const Explanation& explanation, const fleet::GatheredRuns& gathered) {
  return first_sentences(explanation, gathered) + what_is_left_out(explanation, gathered);
}

}  // namespace runnerwatch::text
