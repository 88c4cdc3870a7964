#include <sysexits.h>

#include "cli/ask_daemon.h"
#include "cli/cells.h"
#include "cli/commands.h"

namespace runnerwatch::cli {
namespace {

namespace json = boost::json;

// Empty if nothing speaks against running it again.
std::string objection_in_words(const json::value& run) {
  const json::value& objection = run.at("objection");
  if (objection.is_null()) return "";
  if (objection == "fork") return "it comes from a fork";
  if (objection == "already_rerun") return "it has been re-run";
  if (objection == "overtaken" && run.at("overtaken_by").is_null()) return "a newer run has cancelled it";
  if (objection == "overtaken") return fmt::format("run {} has overtaken it", cell(run, "overtaken_by"));
  if (objection == "too_old") return "GitHub re-runs nothing after 30 days";
  if (objection == "too_many_attempts") return "GitHub allows only 50 attempts";
  return "its branch and origin aren't known";
}

std::string rerun_commands(const json::object& answer) {
  std::string lines;
  for (const json::value& run : answer.at("runs").as_array()) {
    const std::string name = fmt::format("run {} in {}", cell(run, "run_id"), shell_quoted(cell(run, "repo")));
    if (const std::string objection = objection_in_words(run); !objection.empty()) {
      lines += fmt::format("# Left out: {}, since {}.\n", name, objection);
      continue;
    }
    if (run.at("in_progress") == true)
      lines += "# When last read the next was still going, and GitHub re-runs only what has ended.\n";
    // With no host, gh would take the token to github.com, or to that of GH_HOST.
    lines += fmt::format("gh run rerun {} --failed --repo {}\n", cell(run, "run_id"),
                         shell_quoted(cell(answer, "host") + "/" + cell(run, "repo")));
  }
  return lines;
}

std::string lost_job_table(const json::object& answer) {
  const json::array& jobs = answer.at("jobs").as_array();
  if (jobs.empty()) return "No lost job is on record for that.\n";
  std::map<std::string, std::string> objections;
  for (const json::value& run : answer.at("runs").as_array()) objections[cell(run, "run_id")] = objection_in_words(run);
  const auto worth_it =
      static_cast<std::size_t>(std::ranges::count(objections, "", [](const auto& run) { return run.second; }));
  Rows rows{{"ENDED", "REPOSITORY", "RUN", "JOB", "RUNNER", "CAUSE", "TO RE-RUN"}};
  for (const json::value& job : jobs) {
    const auto run = objections.find(cell(job, "run_id"));
    std::string rerun = "no: its run isn't known";
    if (run != objections.end()) rerun = run->second.empty() ? "yes" : "no: " + run->second;
    rows.push_back({time_cell(job, "ended_at"), cell(job, "repo"), cell(job, "run_id"), shorten(cell(job, "name"), 50),
                    shorten(cell(job, "runner"), 50), cell(job, "cause"), rerun});
  }
  return fmt::format("{}\n{} in {}. {} worth running again{}.\n", table(rows, Style::of_stdout()),
                     count_of(jobs.size(), "lost job"), count_of(objections.size(), "run"),
                     count_of(worth_it, "run is", "runs are"), worth_it > 0 ? "; --commands prints how" : "");
}

void complain_of_gaps(const json::object& answer) {
  if (const auto unsettled = answer.at("unsettled_jobs").to_number<std::size_t>(); unsettled > 0) {
    complain(
        fmt::format("{} not been seen to end. GitHub fails a lost runner's job about 10 minutes later, so ask again",
                    count_of(unsettled, "interrupted job has", "interrupted jobs have")));
  }
  if (const std::size_t unjudged = number_at(answer, "unjudged_jobs"); unjudged > 0) {
    complain(
        fmt::format("{} in that time for a cause that wasn't read, and may be lost too; runnerwatch explain reads it",
                    count_of(unjudged, "job failed", "jobs failed")));
  }
  for (const json::value& gap : answer.at("gaps").as_array()) {
    complain(fmt::format("the jobs from {} to {} {}", time_cell(gap, "from"), time_cell(gap, "to"),
                         gap.at("being_filled") == true ? "are still being filled in, so ask again"
                                                        : "weren't all read, so some may be missing"));
  }
  if (answer.at("truncated") == true)
    complain("there are more, and these are the latest; ask by --incident, or with a shorter --since");
  if (answer.at("stored") == false)
    complain("the daemon can't store its history at present, so the latest are missing");
}

}  // namespace

int lost_jobs(const Arguments& arguments) {
  const config::Config config = arguments.locate_daemon();
  std::vector<std::string> parameters;
  for (const auto& [name, value] : arguments.fields) {
    if (name == "since" && parse_duration(value) <= 0s)
      return fail(EX_USAGE, fmt::format("--since: \"{}\" is not a duration; write 1d or 12h", value));
    if (name == "repo" && !contains(value, "/"))
      return fail(EX_USAGE,
                  fmt::format("--repo: \"{}\" has no owner; write OWNER/NAME, such as acme/ml-*", shorten(value, 80)));
    const bool is_an_id = !value.empty() && lower(value).find_first_not_of("0123456789abcdef,") == std::string::npos;
    if ((name == "incident" || name == "story") && !is_an_id)
      return fail(EX_USAGE,
                  fmt::format("--{}: \"{}\" is not an id; one looks like 5d0c2e91b7aa", name, shorten(value, 40)));
    parameters.push_back(fmt::format("{}={}", name, http::encode_path(value)));
  }
  json::object answer = ask_daemon(config, "GET", "/api/v1/lost-jobs?" + join(parameters, "&"));
  if (arguments.as_json) {
    if (arguments.as_commands) answer["commands"] = rerun_commands(answer);
    print_json(answer);
  } else {
    fmt::print("{}", arguments.as_commands ? rerun_commands(answer) : lost_job_table(answer));
  }
  complain_of_gaps(answer);
  return EX_OK;
}

}  // namespace runnerwatch::cli
