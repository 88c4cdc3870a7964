#include <map>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "cli/screens.h"
#include "fleet/facts/version.h"
#include "judge/cause.h"

namespace runnerwatch::cli {
namespace {

using judge::Blame;

struct ShownJob {
  std::string name;
  std::string runs_on;
  std::string runner;
  std::optional<fleet::Version> runner_version;
  std::optional<Duration> wait;
  std::string cause;
  Blame blame = Blame::unknown;
  bool is_sure = false;
  std::string meaning;
  std::vector<std::string> evidence;
  std::string advice;
};

using Group = std::vector<const ShownJob*>;

constexpr std::ptrdiff_t screen_lines = 23;
constexpr std::size_t groups_with_reasons = 3;

ShownJob shown_job(const boost::json::value& job) {
  ShownJob shown{text_at(job, "name"),
                 text_at(job, "runs_on"),
                 text_at(job, "runner"),
                 fleet::parse_version(text_at(job, "runner_version")),
                 std::nullopt,
                 text_at(job, "cause"),
                 enum_named<judge::Blame>(text_at(job, "blame")).value_or(Blame::unknown),
                 job.at("confidence") == "high",
                 text_at(job, "reason"),
                 texts_at(job, "evidence"),
                 text_at(job, "advice")};
  if (const auto* seconds = job.at("wait_seconds").if_int64()) shown.wait = *seconds * 1s;
  return shown;
}

// Jobs with the same blame and cause, and if they wait, the same queue. The infrastructure's come first, then the
// larger. Each begins with the job that has waited longest, or is surest.
std::vector<Group> grouped(const std::vector<ShownJob>& jobs) {
  std::map<std::tuple<Blame, std::string, std::string>, Group> by_key;
  for (const ShownJob& each : jobs) by_key[{each.blame, each.cause, each.wait ? each.runs_on : ""}].push_back(&each);
  std::vector<Group> groups;
  groups.reserve(by_key.size());
  for (auto& [_, group] : by_key) {
    std::ranges::stable_sort(group, std::greater{},
                             [](const ShownJob* each) { return std::pair(each->wait, each->is_sure); });
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, {},
                           [](const Group& group) { return std::pair(group.front()->blame, -std::ssize(group)); });
  return groups;
}

std::string cause_table(const std::vector<Group>& groups, const Style& style) {
  Rows rows{{"JOBS", "CAUSE", "BLAME", "MEANING"}};
  for (const Group& group : groups) {
    const ShownJob& first = *group.front();
    const bool is_a_guess = !first.is_sure && first.blame != Blame::unknown && first.blame != Blame::none;
    rows.push_back({std::to_string(group.size()), first.cause,
                    fmt::format("{}{}", name_of(first.blame), is_a_guess ? ", probably" : ""), first.meaning});
  }
  return table(rows, style);
}

std::string reasons_of(const ShownJob& job, std::size_t like_it) {
  std::string heading = fmt::format("\"{}\"{}: {}.", shorten(job.name, 100),
                                    like_it > 0 ? fmt::format(", like {} more", like_it) : "", job.cause);
  if (job.wait) {
    heading = fmt::format("Waiting {} for {}: {}.", describe(*job.wait), shorten(job.runs_on, 100), job.meaning);
  }
  std::string text = printable(heading) + "\n";
  for (const std::string& line : job.evidence) text += "  " + printable(line) + "\n";
  if (job.advice.empty()) return text;
  const bool is_for_operator = job.blame == Blame::infrastructure && !job.wait;
  return text +
         printable(fmt::format("  Next step{}: {}",
                               is_for_operator ? ", with whoever runs " + shorten(job.runs_on, 100) : "", job.advice)) +
         "\n";
}

std::string reasons(const std::vector<Group>& groups, bool every_job) {
  std::string text;
  std::size_t failures = 0;
  for (const Group& group : groups) {
    const ShownJob& first = *group.front();
    if (first.advice.empty() && (first.blame == Blame::none || first.wait)) continue;
    if (first.wait || (!every_job && ++failures <= groups_with_reasons)) {
      text += reasons_of(first, group.size() - 1);
    } else if (every_job) {
      for (const ShownJob* each : group) text += reasons_of(*each, 0);
    }
  }
  return text;
}

std::string version_note(const std::vector<ShownJob>& jobs, const std::optional<fleet::Version>& latest) {
  std::vector<std::string> versions;
  for (const ShownJob& each : jobs) {
    if (each.runner_version && each.runner_version < latest) versions.push_back(each.runner_version->text());
  }
  if (versions.empty()) return "";
  const std::string count = count_of(versions.size(), "job");
  sort_unique(versions);
  return fmt::format("{} ran on runner {}, behind {}.\n", count, name_some(versions, 2), latest->text());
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
  Rows rows{{"CAUSE", "RUNNER", "JOB"}};
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const ShownJob* each : std::span(groups[i]).first(shown[i]))
      rows.push_back({each->cause, each->runner.empty() ? "none" : each->runner, each->name});
  }
  const std::string more =
      left_out == 0 ? "" : style.paint(Tone::faint, fmt::format("and {} more; --all lists them", left_out)) + "\n";
  return table(rows, style) + more;
}

}  // namespace

std::string explanation_text(const boost::json::object& explanation, bool every_job, const Style& style) {
  std::vector<ShownJob> jobs;
  std::ranges::transform(explanation.at("jobs").as_array(), std::back_inserter(jobs), shown_job);
  const auto groups = grouped(jobs);
  const Blame worst = groups.empty() ? Blame::none : groups.front().front()->blame;
  Tone tone = worst == Blame::none ? Tone::good : Tone::warning;
  if (worst == Blame::infrastructure) tone = Tone::bad;
  std::string text = style.paint(tone, printable(text_at(explanation, "verdict"))) + "\n";
  if (jobs.empty()) return text;
  if (const std::string commit = text_at(explanation, "commit"); !commit.empty())
    text += fmt::format("Of commit {}, as read at {}.\n", printable(commit.substr(0, 7)),
                        readable_time(time_at(explanation, "read_at")));

  text += "\n" + cause_table(groups, style);
  const auto latest = fleet::parse_version(text_at(explanation, "latest_version"));
  if (const std::string notes = reasons(groups, every_job) + version_note(jobs, latest); !notes.empty())
    text += "\n" + notes;
  const auto room = std::max(screen_lines - std::ranges::count(text, '\n') - 3, std::ssize(groups));
  return text + "\n" + job_table(groups, every_job ? jobs.size() : static_cast<std::size_t>(room), style);
}

}  // namespace runnerwatch::cli
