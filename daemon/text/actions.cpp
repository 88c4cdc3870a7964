#include "text/actions.h"

#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using actions::JobNote;

constexpr std::size_t most_jobs_of_a_sort = 10;

std::string as_code(const std::string& name) {
  std::string text = printable(short_name(name));
  std::ranges::replace(text, '`', '\'');
  return "`" + text + "`";
}

std::string job_link(const JobNote& note) {
  const std::string name = as_code(note.workflow.empty() ? note.name : note.workflow + " / " + note.name);
  const bool is_plain = note.url.starts_with("http") && note.url.find_first_of(" ()<>`\"\\\n") == std::string::npos;
  return is_plain ? fmt::format("[{}]({})", name, note.url) : name;
}

std::string why_and_what_next(const JobNote& note, const judge::OperatorRules& causes) {
  if (note.waits)
    return fmt::format("No runner has taken it ({}). It will start once the runners are mended.", as_code(note.cause));
  const std::string why = judge::built_in(note.cause)
                              ? capitalised(std::string(judge::cause_named(note.cause, causes).meaning))
                              : "Its cause is " + as_code(note.cause);
  switch (note.rerun) {
    case JobNote::Rerun::planned: return why + ". It will be re-run once its run has ended and its runners are fit.";
    case JobNote::Rerun::under_way: return why + ". It is being re-run.";
    case JobNote::Rerun::passed: return why + ". It was re-run, and passed.";
    case JobNote::Rerun::none: break;
  }
  if (!note.is_not_caused_by_change()) return why + ".";
  return why + (note.blame == judge::Blame::base ? ". It will pass once that branch is mended."
                                                 : ". Re-run it, if that has not been done.");
}

template <typename Test>
std::string section_of(const char* heading, const std::vector<JobNote>& notes, const judge::OperatorRules& causes,
                       Test belongs) {
  std::string lines;
  std::size_t count = 0;
  for (const JobNote& note : notes) {
    if (belongs(note) && count++ < most_jobs_of_a_sort)
      lines += fmt::format("- {}: {}\n", job_link(note), why_and_what_next(note, causes));
  }
  if (count > most_jobs_of_a_sort) lines += fmt::format("- And {} more.\n", count - most_jobs_of_a_sort);
  return count == 0 ? "" : fmt::format("\n**{}**\n{}", heading, lines);
}

}  // namespace

std::string comment_on(const std::string& commit, const std::vector<JobNote>& notes,
                       const judge::OperatorRules& causes) {
  const auto is_own = [](const JobNote& note) { return note.blame == judge::Blame::job; };
  const auto others = static_cast<std::size_t>(std::ranges::count_if(notes, &JobNote::is_not_caused_by_change));
  const std::string of_commit = commit.empty() ? "" : " of commit " + as_code(commit.substr(0, 7));
  const std::string headline =
      others == 0
          ? fmt::format("No job{} is known to have failed or stalled for a reason outside this change.", of_commit)
          : fmt::format("{}{} failed or stalled through no fault of this change.", count_of(others, "job"), of_commit);
  return fmt::format("{}\n**runnerwatch:** {}\n", comment_marker, headline) +
         section_of("Not caused by this change", notes, causes, std::mem_fn(&JobNote::is_not_caused_by_change)) +
         section_of("Probably this change's own", notes, causes, is_own) +
         section_of("Unclear", notes, causes,
                    [&](const JobNote& note) { return !note.is_not_caused_by_change() && !is_own(note); });
}

std::string in_words(const actions::StoryActions& done, const CommandLine& commands) {
  std::vector<std::string> parts;
  if (!done.drained.empty())
    parts.push_back(short_names(done.drained, 5) + (done.drained.size() == 1 ? " is" : " are") + " out of service");
  if (!done.not_drained.empty())
    parts.push_back(short_names(done.not_drained, 5) + " could not be drained, and runnerwatch actions says why");
  if (done.rerun_jobs > 0) parts.push_back(count_of(done.rerun_jobs, "job was", "jobs were") + " re-run");
  if (done.waiting_jobs > 0)
    parts.push_back(count_of(done.waiting_jobs, "lost job waits", "lost jobs wait") + " to be re-run");
  if (done.dry_run_jobs > 0) parts.push_back(count_of(done.dry_run_jobs, "job") + " would have been re-run");
  if (done.refused_jobs > 0)
    parts.push_back(count_of(done.refused_jobs, "job was", "jobs were") +
                    " not re-run, and runnerwatch actions says why");
  if (parts.empty()) return "";
  std::string text = join(parts, "; ") + ".";
  if (!done.askers.empty())
    text += fmt::format(" Asked for by {}.", name_some({done.askers.begin(), done.askers.end()}));
  if (done.drained.empty()) return text;
  const std::string runner = done.drained.size() == 1 ? shell_quoted(done.drained.front()) : "NAME";
  return text + " To undo the drain: " + commands.with("undrain " + runner);
}

std::string in_words(const std::string& runner, const fleet::OutOfService& drain) {
  return fmt::format("{} has been out of service since {}, drained by {}: {}", short_name(runner),
                     readable_time(drain.since), drain.by, drain.reason);
}

}  // namespace runnerwatch::text
