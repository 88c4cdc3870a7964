#include <fmt/format.h>
#include <sysexits.h>

#include "base/json_line.h"
#include "cli/ask_daemon.h"
#include "cli/commands.h"
#include "cli/lines_file.h"
#include "cli/recorder.h"
#include "replay/anonymiser.h"

namespace runnerwatch::cli {
namespace {

// A job is met again as more is known of it.
void keep_the_latest_of_each(std::deque<replay::RecordedJob>& jobs) {
  std::ranges::reverse(jobs);
  std::ranges::stable_sort(jobs, {}, &replay::RecordedJob::id);
  jobs.erase(std::ranges::unique(jobs, {}, &replay::RecordedJob::id).begin(), jobs.end());
  std::ranges::stable_sort(jobs, {}, &replay::RecordedJob::created);
}

}  // namespace

int record(const Arguments& arguments) {
  const auto span = parse_duration(arguments.since);
  if (!span || *span <= 0s || *span > 400 * one_day)
    return fail(EX_USAGE, fmt::format("--since: \"{}\" is not a duration of up to 400d; write 7d or 12h",
                                      shorten(arguments.since, 40)));
  LinesWriter file(arguments.operand);
  const bool names_what_to_read = !arguments.flags.orgs.empty() || !arguments.flags.repos.empty();
  const bool has_a_daemon = !names_what_to_read && daemon_answers(arguments.load(config::Purpose::ask_daemon));
  Recorded past = has_a_daemon ? record_from_daemon(arguments.load(config::Purpose::ask_daemon), *span)
                               : record_from_github(arguments.load(config::Purpose::record), *span);
  const char* source = has_a_daemon ? "the daemon" : "GitHub";
  for (const std::string& lack : past.lacks) complain(lack);
  if (past.jobs.empty())
    return fail(
        1, fmt::format("{} has no self-hosted job of the last {}, so nothing was written", source, describe(*span)));

  keep_the_latest_of_each(past.jobs);
  if (arguments.anonymise) {
    replay::Anonymiser anonymiser;
    for (replay::RecordedJob& job : past.jobs) anonymiser.apply(job);
    anonymiser.apply(past.header);
  }
  for (const replay::RecordedJob& job : past.jobs)
    file.write(line_of(job, &job == &past.jobs.front() ? &past.header : nullptr));
  file.close();

  std::FILE* const out = arguments.operand == "-" ? stderr : stdout;
  if (arguments.as_json) {
    fmt::print(out, "{}",
               json_line(boost::json::object{{"file", arguments.operand},
                                             {"source", has_a_daemon ? "daemon" : "github"},
                                             {"jobs", past.jobs.size()},
                                             {"static_runners", past.header.static_runners.size()},
                                             {"from", iso_time(past.jobs.front().created)},
                                             {"to", iso_time(past.header.recorded_at)},
                                             {"lacks", boost::json::array(past.lacks.begin(), past.lacks.end())}}));
    return 0;
  }
  fmt::print(out, "Recorded {} and {} from {}, since {}. Next: runnerwatch replay {}\n",
             count_of(past.jobs.size(), "job"), count_of(past.header.static_runners.size(), "static runner"), source,
             readable_time(past.jobs.front().created), printable(shell_quoted(arguments.operand)));
  return 0;
}

}  // namespace runnerwatch::cli
