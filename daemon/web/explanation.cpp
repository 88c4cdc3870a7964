#include "text/explanation.h"

#include <fmt/format.h>

#include "http/url.h"
#include "text/actions.h"
#include "web/handlers.h"
#include "web/replies.h"
#include "web/routes.h"

namespace runnerwatch::web {
namespace {

boost::json::value version_or_null(const std::optional<fleet::Version>& version) {
  return text_or_null(version ? version->text() : "");
}

boost::json::object job_json(const detect::ExplainedJob& explained, const fleet::Fleet& fleet,
                             const fleet::Repo& repo) {
  text::WordedVerdict worded = text::word_verdict(explained, fleet.policy.causes);
  const fleet::Job& job = *explained.job;
  if (const fleet::OutOfService* drain = fleet.drain_of(job.runner_name, repo))
    worded.evidence.insert(worded.evidence.begin(), text::in_words(job.runner_name, *drain));
  const judge::Verdict& verdict = explained.verdict;
  const bool waits = job.status == fleet::JobStatus::queued;
  return {{"id", job.id},
          {"run_id", job.run},
          {"name", job.name},
          {"workflow", text_or_null(job.workflow)},
          {"runs_on", fleet::runs_on(job)},
          {"runner", text_or_null(job.runner_name)},
          {"runner_version", version_or_null(job.runner_version)},
          {"conclusion", text_or_null(job.conclusion)},
          {"wait_seconds", waits ? boost::json::value(job.confirmed_wait() / 1s) : boost::json::value()},
          {"step", text_or_null(job.failed_step.name)},
          {"cause", verdict.cause},
          {"host_cause", text_or_null(explained.machine ? name_of(explained.machine->cause) : "")},
          {"blame", name_of(verdict.blame)},
          {"confidence", verdict.is_sure ? "high" : "low"},
          {"reason", worded.reason},
          {"evidence", boost::json::array(worded.evidence.begin(), worded.evidence.end())},
          {"advice", text_or_null(worded.advice)},
          {"url", job.url}};
}

// People also write "app#24", "acme/app#24", and the id alone of a commit, a run or a job.
std::string spelt_out(const std::string& text, const fleet::Fleet& fleet) {
  const auto address = [&](const std::string& repo, const char* sort, const std::string& name) {
    return fmt::format("{}/{}/{}/{}", fleet.policy.web_url, repo, sort, name);
  };
  constexpr std::size_t shortest_commit = 7;
  if (const std::string id = lower(text);
      id.size() >= shortest_commit && id.find_first_not_of("0123456789abcdef") == std::string::npos) {
    const fleet::Id number = parse_number<fleet::Id>(id).value_or(0);
    for (const auto& [_, run] : fleet.runs) {
      const std::string& repo = fleet.repos.at(run.repo).name;
      if (run.id == number) return address(repo, "actions/runs", id);
      if (run.jobs.contains(number)) return address(repo, "runs", id);
      if (run.commit.starts_with(id)) return address(repo, "commit", run.commit);
    }
    throw std::invalid_argument("no run, job or commit of the last " + describe(fleet.job_memory()) +
                                " has that id; paste its address, which names its repository");
  }
  const auto parts = split(text, '#');
  if (parts.size() != 2 || parts[0].empty() || !parse_number<fleet::Id>(parts[1]) ||
      std::ranges::count(parts[0], '/') > 1)
    return text;
  if (contains(parts[0], "/")) return address(parts[0], "pull", parts[1]);
  std::vector<std::string> names;
  for (const auto& [_, repo] : fleet.repos) {
    if (lower(repo.name).ends_with("/" + lower(parts[0]))) names.push_back(repo.name);
  }
  if (names.size() == 1) return address(names.front(), "pull", parts[1]);
  throw std::invalid_argument(names.empty() ? "no watched repository is called " + shorten(parts[0], 100)
                                            : "that could be in " + name_some(names) + "; give its owner too");
}

const fleet::Repo* watched_repo(const fleet::Fleet& fleet, const std::string& name) {
  const auto found = std::ranges::find_if(fleet.repos, [&](const auto& entry) {
    return equal_ignoring_case(entry.second.name, name) || equal_ignoring_case(entry.second.current_name(), name);
  });
  return found == fleet.repos.end() ? nullptr : &found->second;
}

}  // namespace

boost::json::object explanation_json(const fleet::Overview& overview, const github::Inquiry& inquiry,
                                     const fleet::HostEvidences& evidence, const actions::Memory& memory) {
  const detect::Explanation explained = detect::explain(overview, inquiry.gathered(), evidence);
  boost::json::array jobs;
  std::map<std::string, std::size_t> causes;
  std::vector<actions::JobNote> notes;
  for (const detect::ExplainedJob& each : explained.jobs) {
    ++causes[each.verdict.cause];
    jobs.push_back(job_json(each, overview.fleet, inquiry.repo()));
    const fleet::Job& job = *each.job;
    if (each.verdict.blame != judge::Blame::none)
      notes.push_back({job.id, job.workflow, job.name, job.url, each.verdict.cause, each.verdict.blame,
                       each.verdict.is_sure, job.status == fleet::JobStatus::queued,
                       actions::rerun_of(memory, job.run, job.id)});
  }
  const auto& latest = overview.fleet.versions.latest;
  return {{"verdict", text::verdict_line(explained, inquiry.gathered())},
          {"commit", text_or_null(inquiry.gathered().runs.begin()->second.commit)},
          {"markdown",
           text::comment_on(inquiry.gathered().runs.begin()->second.commit, notes, overview.fleet.policy.causes)},
          {"read_at", iso_time(inquiry.asked_at())},
          {"jobs", std::move(jobs)},
          {"causes", boost::json::object(causes.begin(), causes.end())},
          {"latest_version", version_or_null(latest ? latest : inquiry.gathered().latest_version)}};
}

http::Response explanation(const http::Request& request, const Context& context) {
  const std::string asked = http::form_field(http::query_of(request.url), "url").value_or("");
  const auto link = github::parse_run_link(spelt_out(std::string(trim(asked)), context.monitor.fleet()));
  if (!link) return error_reply(400, "url must be the address of a run, a job, a commit or a pull request");
  const fleet::Repo* repo = watched_repo(context.monitor.fleet(), link->repo);
  if (!repo && !context.monitor.ready())
    return error_reply(503, "the daemon hasn't read its repositories yet; try again soon");
  if (!repo) return error_reply(404, fmt::format("the daemon doesn't watch {}", link->repo));

  const auto [inquiry, is_final] =
      context.monitor.inquiries().ask(*repo, link->focus, github::Inquiry::Asker::api_client, context.now);
  if (!is_final) {
    if (context.monitor.inquiries().has_news()) context.commit();
    return {.ask_again = true};
  }
  if (inquiry && inquiry->has_the_jobs())
    return json_reply(200, explanation_json(context.monitor.overview(context.now), *inquiry,
                                            context.monitor.fleet().host_evidence, context.monitor.actor().memory()));
  if (inquiry && inquiry->failure())
    return error_reply(inquiry->failure()->trouble == fleet::Trouble::not_found ? 404 : 502,
                       fmt::format("{}. {}", inquiry->failure()->message, inquiry->failure()->remedy));
  return error_reply(429,
                     "the daemon has no requests to spare for this now; try again later, or run explain with a token");
}

}  // namespace runnerwatch::web
