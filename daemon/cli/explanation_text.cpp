#include "cli/explanation_text.h"

#include <map>
#include <span>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "fleet/jobs.h"

namespace runnerwatch::cli {
namespace {

using detect::ExplainedJob;
using fleet::Blame;
using Group = std::vector<const ExplainedJob*>;

constexpr std::ptrdiff_t screen_lines = 23;

// Jobs with the same blame and cause, and if they wait, the same queue. The infrastructure's come first, then the
// larger.
std::vector<Group> grouped(const detect::Explanation& explanation) {
  std::map<std::tuple<Blame, std::string, std::string>, Group> by_key;
  for (const ExplainedJob& each : explanation.jobs)
    by_key[{each.blame, each.cause, each.queue ? each.job->labels.joined() : ""}].push_back(&each);
  std::vector<Group> groups;
  groups.reserve(by_key.size());
  for (auto& [_, group] : by_key) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, {},
                           [](const Group& group) { return std::pair(group.front()->blame, -std::ssize(group)); });
  return groups;
}

std::string cause_table(const std::vector<Group>& groups, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"JOBS", "CAUSE", "BLAME", "MEANING"}};
  for (const Group& group : groups) {
    const ExplainedJob& first = *group.front();
    rows.push_back({std::to_string(group.size()), first.cause, std::string(name_of(first.blame)), first.meaning});
  }
  return table(rows, style);
}

std::string queue_notes(const std::vector<Group>& groups) {
  std::string text;
  for (const Group& group : groups) {
    const auto& queue = group.front()->queue;
    if (!queue) continue;
    const ExplainedJob* oldest =
        std::ranges::max(group, {}, [](const ExplainedJob* each) { return each->job->confirmed_wait(); });
    text += printable(fmt::format("Waiting {} for {}: {}.", describe(oldest->job->confirmed_wait()),
                                  shorten(fleet::runs_on(*oldest->job), 100), queue->reason)) +
            "\n";
    for (const std::string& line : queue->evidence) text += "  " + printable(line) + "\n";
    text += "  Next step: " + printable(queue->advice) + "\n";
  }
  return text;
}

std::string infrastructure_note(const detect::Explanation& explanation) {
  std::vector<std::string> queues;
  for (const ExplainedJob& each : explanation.jobs) {
    if (each.blame == Blame::infrastructure && each.job->status == fleet::JobStatus::completed)
      queues.push_back(fleet::runs_on(*each.job));
  }
  sort_unique(queues);
  if (queues.empty()) return "";
  return printable(fmt::format("Next step: tell whoever runs the runners for {}, then re-run.", name_some(queues, 3))) +
         "\n";
}

std::string version_note(const detect::Explanation& explanation, const std::optional<fleet::Version>& latest) {
  std::vector<std::string> versions;
  for (const ExplainedJob& each : explanation.jobs) {
    if (each.job->runner_version && each.job->runner_version < latest)
      versions.push_back(each.job->runner_version->text());
  }
  if (versions.empty()) return "";
  const std::string jobs = count_of(versions.size(), "job");
  sort_unique(versions);
  return fmt::format("{} ran on runner {}, behind {}; that moves no blame.\n", jobs, name_some(versions, 2),
                     latest->text());
}

// Takes jobs from each group in turn, so that every cause shows some.
std::string job_table(const std::vector<Group>& groups, std::size_t room, const Style& style) {
  std::vector<std::size_t> shown(groups.size());
  std::size_t left_out = 0;
  for (const Group& group : groups) left_out += group.size();
  for (std::size_t turn = 0; room > 0 && left_out > 0; turn = (turn + 1) % groups.size()) {
    if (shown[turn] == groups[turn].size()) continue;
    ++shown[turn];
    --room;
    --left_out;
  }
  std::vector<std::vector<std::string>> rows{{"CAUSE", "RUNNER", "JOB"}};
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const ExplainedJob* each : std::span(groups[i]).first(shown[i]))
      rows.push_back({each->cause, each->job->started ? each->job->runner_name : "none", each->job->name});
  }
  const std::string more =
      left_out == 0 ? "" : style.paint(Tone::faint, fmt::format("and {} more; --all lists them", left_out)) + "\n";
  return table(rows, style) + more;
}

}  // namespace

std::string explanation_text(const detect::Explanation& explanation, const std::optional<fleet::Version>& latest,
                             bool every_job, const Style& style) {
  Tone tone = explanation.count(Blame::job) + explanation.count(Blame::unknown) > 0 ? Tone::warning : Tone::good;
  if (explanation.count(Blame::infrastructure) > 0) tone = Tone::bad;
  std::string text = style.paint(tone, printable(explanation.verdict)) + "\n";
  if (explanation.jobs.empty()) return text;

  const auto groups = grouped(explanation);
  text += "\n" + cause_table(groups, style);
  if (const std::string notes =
          queue_notes(groups) + version_note(explanation, latest) + infrastructure_note(explanation);
      !notes.empty())
    text += "\n" + notes;
  const auto room = std::max(screen_lines - std::ranges::count(text, '\n') - 3, std::ssize(groups));
  return text + "\n" + job_table(groups, every_job ? explanation.jobs.size() : static_cast<std::size_t>(room), style);
}

}  // namespace runnerwatch::cli
