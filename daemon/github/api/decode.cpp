#include "github/api/decode.h"

#include <utility>

#include "base/bounded_json.h"
#include "base/collections.h"
#include "base/text.h"
#include "fleet/facts/policy.h"
#include "github/api/fields.h"

namespace runnerwatch::github {
namespace {

namespace json = boost::json;

constexpr std::size_t longest_token = 16'000;
// A runner can have about 100 labels of 256 characters. A job can ask for any, but with more it matches no runner.
constexpr std::size_t most_labels = 128;
constexpr std::size_t longest_label = 1024;
constexpr std::size_t longest_step_name = 200;

fleet::Labels labels_of(std::vector<std::string> names) {
  names.resize(std::min(names.size(), most_labels));
  names.shrink_to_fit();
  for (std::string& name : names) {
    if (name.size() > longest_label) name = shorten(name, longest_label);
  }
  return fleet::Labels(std::move(names));
}

const json::array& bare_list(const json::value& document) {
  if (!document.is_array()) throw DecodeError("expected a list");
  return document.get_array();
}

template <typename Read>
auto read_each(const json::array& list, const Read& read) {
  std::vector<std::invoke_result_t<const Read&, Fields>> reports;
  reports.reserve(std::min<std::size_t>(list.size(), 100));
  for (const json::value& item : list) reports.push_back(read(Fields(item)));
  return reports;
}

// GitHub stops counting at 2,500, and hasn't said how it writes that. The pages' links do without it.
std::optional<std::int64_t> total_count_in(const json::value& page) {
  const json::value* count = page.as_object().if_contains("total_count");
  return count && count->is_int64() ? std::optional(count->get_int64()) : std::nullopt;
}

template <typename Read>
Page counted_page(std::string_view body, std::string_view key, Read read) {
  const json::value document = parse_bounded(body);
  const Fields page(document);
  return {read_each(page.list(key), read), total_count_in(document)};
}

template <typename Read>
Page single(std::string_view body, Read read) {
  const json::value document = parse_bounded(body);
  return {std::vector{read(Fields(document))}};
}

int attempt_of(const Fields& fields) {
  const std::int64_t attempt = fields.optional_number("run_attempt").value_or(1);
  if (!std::in_range<int>(attempt)) throw DecodeError("\"run_attempt\" is out of range");
  return static_cast<int>(attempt);
}

fleet::RunnerReport read_runner(const Fields& fields) {
  const auto ephemeral = fields.optional_flag("ephemeral");
  fleet::RunnerReport runner{.id = fields.number("id"),
                             .name = fields.text("name"),
                             .labels = labels_of(read_each(fields.optional_list("labels"),
                                                           [](const Fields& label) { return label.text("name"); })),
                             .busy = fields.flag("busy"),
                             .flagged_ephemeral = ephemeral == true,
                             .flagged_static = ephemeral == false,
                             .version = fleet::parse_version(fields.optional_text("version")),
                             .group = fields.optional_number("runner_group_id"),
                             .system = fleet::system_named_in(fleet::Labels({fields.optional_text("os")}))};
  const std::string status = lower(fields.text("status"));
  runner.online = status == "online";
  if (!runner.online && status != "offline") runner.unknown_status = status.empty() ? " " : shorten(status, 40);
  return runner;
}

fleet::GroupReport read_group(const Fields& fields) {
  using Repos = fleet::GroupReport::Repos;
  fleet::GroupReport group{.id = fields.number("id"),
                           .name = fields.text("name"),
                           .allows_public = fields.optional_flag("allows_public_repositories").value_or(true)};
  if (fields.optional_text("visibility") == "selected") group.visibility = Repos::selected;
  if (fields.optional_text("visibility") == "private") group.visibility = Repos::private_only;
  if (fields.optional_flag("restricted_to_workflows").value_or(false))
    group.only_workflows = fields.texts("selected_workflows");
  return group;
}

// It becomes part of the paths that the token is sent to.
std::string full_name_of(const Fields& repo) {
  std::string name = repo.text("full_name");
  const auto parts = split(name, '/');
  if (parts.size() < 2 || parts.front().empty() || holds(parts, ".") || holds(parts, "..") ||
      fleet::is_enterprise(lower(name)))
    throw DecodeError("\"full_name\" is not OWNER/NAME");
  return name;
}

fleet::RepoReport read_repo(const Fields& fields) {
  if (fields.number("id") < 0) throw DecodeError("\"id\" is negative");
  const std::string branch = fields.optional_text("default_branch");
  return {.id = fields.number("id"),
          .name = full_name_of(fields),
          .can_run_jobs =
              !fields.optional_flag("archived").value_or(false) && !fields.optional_flag("disabled").value_or(false),
          .default_branch = branch.empty() ? 0 : stable_hash(branch)};
}

// Its `path` ends in the ref as the caller wrote it, or for a workflow of the same repository in the commit.
void add_called_workflow(std::vector<std::string>& names, const Fields& called) {
  const std::string path = called.optional_text("path");
  const std::string file = path.substr(0, path.find('@'));
  const std::string ref = called.optional_text("ref");
  names.push_back(ref.empty() ? path : file + "@" + ref);
  if (const std::string commit = called.optional_text("sha"); !commit.empty()) names.push_back(file + "@" + commit);
}

// A fork's pull request isn't listed, and a merge queue's branch is gh-readonly-queue/BASE/pr-….
std::uint64_t base_of(const Fields& run) {
  constexpr std::string_view queue = "gh-readonly-queue/";
  if (const std::string head = run.optional_text("head_branch"); head.starts_with(queue))
    return stable_hash(head.substr(queue.size(), head.rfind("/pr-") - queue.size()));
  const json::array& pulls = run.optional_list("pull_requests");
  const auto base = pulls.size() == 1 ? Fields(pulls.front()).optional_object("base") : std::nullopt;
  return base && !base->optional_text("ref").empty() ? stable_hash(base->optional_text("ref")) : 0;
}

fleet::JobStatus job_status(const std::string& word) {
  if (word == "queued") return fleet::JobStatus::queued;
  if (word == "in_progress") return fleet::JobStatus::running;
  return word == "completed" ? fleet::JobStatus::completed : fleet::JobStatus::held;
}

// Only the id is taken from the URL, so that no reply chooses where the token goes.
fleet::Id check_run_of(const Fields& job) {
  const std::string url = job.optional_text("check_run_url");
  return parse_number<fleet::Id>(url.substr(url.rfind('/') + 1)).value_or(job.number("id"));
}

void read_start(const Fields& fields, fleet::JobReport& job) {
  std::optional<Time> first_step;
  for (const json::value& item : fields.optional_list("steps")) {
    const Fields step(item);
    // GitHub stamps the steps that a lost runner never reached when it ends the job.
    if (step.optional_text("status") != "in_progress" && step.optional_text("conclusion") != "success") continue;
    const auto started = step.optional_time("started_at");
    if (!first_step) first_step = started;
    job.last_step = std::max(job.last_step, started);
  }
  // `started_at` is set when a job is queued, and at times stays so after a runner has taken it.
  job.started = fields.optional_time("started_at").value_or(job.created);
  if (job.started == job.created && first_step > job.started) job.started = first_step;
}

// A step that may fail without failing its job is listed as a success.
judge::FailedStep read_failed_step(const Fields& job, bool was_cut_short) {
  judge::FailedStep running;
  int position = -1;
  for (const json::value& item : job.optional_list("steps")) {
    const Fields step(item);
    ++position;
    const std::string conclusion(step.optional_text("conclusion"));
    const bool was_running =
        conclusion == "cancelled" || conclusion == "timed_out" || step.optional_text("status") == "in_progress";
    if (conclusion != "failure" && !(was_cut_short && was_running && running.name.empty())) continue;
    judge::FailedStep found{shorten(step.optional_text("name"), longest_step_name),
                            step.optional_time("started_at").value_or(long_ago),
                            step.optional_time("completed_at").value_or(long_ago), position};
    if (conclusion == "failure") return found;
    running = std::move(found);
  }
  return running;
}

std::vector<fleet::ConcurrencyReport> read_concurrency_group(const Fields& group) {
  return read_each(group.list("group_members"), [name = group.text("group_name")](const Fields& member) {
    return fleet::ConcurrencyReport{name, member.number("run_id"), member.optional_text("run_name"),
                                    member.optional_text("job_name"), member.optional_text("status") == "in_progress"};
  });
}

// "actions-runner-linux-x64-2.319.0.tar.gz"
std::optional<fleet::Version> version_in_filename(std::string_view name) {
  name.remove_prefix(name.rfind('-') + 1);
  return fleet::parse_version(name.substr(0, name.find_last_of("0123456789") + 1));
}

}  // namespace

fleet::RunReport read_run(const Fields& fields) {
  fleet::RunReport run{.id = fields.number("id"),
                       .attempt = attempt_of(fields),
                       .status = fields.optional_text("status"),
                       .created = fields.time("created_at"),
                       .updated = fields.time("updated_at"),
                       .conclusion = fields.optional_text("conclusion")};
  const auto repo = fields.optional_object("repository");
  if (repo && repo->optional_number("id") && !repo->optional_text("full_name").empty()) run.home = read_repo(*repo);
  run.commit = fields.optional_text("head_sha");
  run.workflow = fields.optional_number("workflow_id").value_or(0);
  run.workflow_name = fields.optional_text("name");
  if (const std::string path = fields.optional_text("path"); !path.empty()) run.workflow_file = stable_hash(path);
  run.branch = stable_hash(fields.optional_text("head_branch"));
  run.is_proposed = fleet::proposes_a_change(fields.optional_text("event"));
  if (run.is_proposed) run.base = base_of(fields);
  if (const json::array& pulls = fields.optional_list("pull_requests"); run.is_proposed && pulls.size() == 1)
    run.pull = Fields(pulls.front()).optional_number("number").value_or(0);
  const std::string event = fields.optional_text("event");
  run.is_dispatched = event == "release" || event.starts_with("deployment") || event.ends_with("_dispatch");
  // It is null once the fork is deleted.
  const auto head = fields.optional_object("head_repository");
  run.from_fork = !head || !repo || head->optional_number("id") != repo->optional_number("id") ||
                  head->optional_text("full_name") != repo->optional_text("full_name");
  if (run.completed()) return run;
  if (repo) run.repo_is_private = repo->optional_flag("private");
  run.workflow_path = fields.optional_text("path");
  for (const char* key : {"head_branch", "head_sha"}) {
    if (std::string ref = fields.optional_text(key); !ref.empty()) run.refs.push_back(std::move(ref));
  }
  for (const json::value& called : fields.optional_list("referenced_workflows"))
    add_called_workflow(run.called_workflows, Fields(called));
  return run;
}

fleet::JobReport read_job(const Fields& fields) {
  const auto created = fields.optional_time("created_at");  // Older servers don't send it.
  fleet::JobReport job{.id = fields.number("id"),
                       .run = fields.optional_number("run_id").value_or(0),
                       .check_run = check_run_of(fields),
                       .attempt = attempt_of(fields),
                       .workflow = fields.optional_text("workflow_name"),
                       .name = fields.text("name"),
                       .url = fields.optional_text("html_url"),
                       .status = job_status(fields.text("status")),
                       .conclusion = fields.optional_text("conclusion"),
                       .labels = labels_of(fields.texts("labels")),
                       .created = created ? *created : fields.time("started_at"),
                       .completed = fields.optional_time("completed_at"),
                       .runner_name = fields.optional_text("runner_name"),
                       .runner_group = fields.optional_text("runner_group_name"),
                       .runner_id = fields.optional_number("runner_id").value_or(0)};
  const bool past_the_queue = job.status == fleet::JobStatus::running || job.status == fleet::JobStatus::completed;
  if (past_the_queue && !job.runner_name.empty()) read_start(fields, job);
  if (job.status == fleet::JobStatus::completed && job.conclusion != "success")
    job.failed_step = read_failed_step(fields, job.conclusion == "cancelled" || job.conclusion == "timed_out");
  return job;
}

Page decode_runners(std::string_view body) { return counted_page(body, "runners", read_runner); }

Page decode_runner(std::string_view body) { return single(body, read_runner); }

Page decode_repos(std::string_view body) {
  const json::value document = parse_bounded(body);
  if (document.is_array()) return {read_each(document.get_array(), read_repo)};
  // An installation's list is counted.
  const Fields page(document);
  return {read_each(page.list("repositories"), read_repo), total_count_in(document)};
}

Page decode_repo(std::string_view body) { return single(body, read_repo); }

Page decode_runs(std::string_view body) { return counted_page(body, "workflow_runs", read_run); }

Page decode_run(std::string_view body) { return single(body, read_run); }

Page decode_jobs(std::string_view body) { return counted_page(body, "jobs", read_job); }

Page decode_job(std::string_view body) { return single(body, read_job); }

Page decode_downloads(std::string_view body) {
  const json::value document = parse_bounded(body);
  std::vector<fleet::Version> versions;
  for (const json::value& item : bare_list(document)) {
    if (const auto version = version_in_filename(Fields(item).text("filename"))) versions.push_back(*version);
  }
  if (versions.empty()) throw DecodeError("it names no runner version");
  return {std::move(versions)};
}

Page decode_release(std::string_view body) {
  return single(body, [](const Fields& release) {
    const auto version = fleet::parse_version(release.text("tag_name"));
    if (!version) throw DecodeError("\"tag_name\" is not a version");
    return *version;
  });
}

Page decode_deprecation(std::string_view body) {
  return single(body, [](const Fields& fields) {
    return fleet::CutoffReport{fields.optional_time("runtime_deprecates_at"),
                               fields.optional_time("registration_deprecates_at")};
  });
}

Page decode_groups(std::string_view body) { return counted_page(body, "runner_groups", read_group); }

Page decode_group_repos(std::string_view body) { return counted_page(body, "repositories", read_repo); }

Page decode_hosted_runners(std::string_view body) {
  return counted_page(body, "runners", [](const Fields& runner) { return runner.text("name"); });
}

Page decode_concurrency_groups(std::string_view body) {
  const json::value document = parse_bounded(body);
  std::vector<fleet::ConcurrencyReport> places;
  for (auto& members : read_each(Fields(document).list("concurrency_groups"), read_concurrency_group))
    std::ranges::move(members, std::back_inserter(places));
  return {std::move(places)};
}

Page decode_concurrency_group(std::string_view body) { return {read_concurrency_group(Fields(parse_bounded(body)))}; }

Page decode_annotations(std::string_view body) {
  const json::value document = parse_bounded(body);
  // A message can be 64 KB of a job's own output, and GitHub's are short.
  return {read_each(bare_list(document), [](const Fields& annotation) {
    const std::string level = annotation.optional_text("annotation_level");
    const std::string path = annotation.optional_text("path");
    return judge::Annotation{shorten(annotation.optional_text("message"), 4096),
                             level != "warning" && level != "notice", !path.empty() && !path.starts_with(".github")};
  })};
}

Page decode_pull(std::string_view body) {
  return single(body, [](const Fields& pull) {
    const auto head = pull.optional_object("head");
    if (!head || head->text("sha").empty()) throw DecodeError("\"head\" is missing");
    return head->text("sha");
  });
}

Page decode_log(std::string_view body) {
  constexpr std::string_view marker = "Current runner version: '";
  // The lines before it quote the workflow, and those after it are the job's own. Either could say anything.
  for (const std::string& line : split(body, '\n')) {
    const std::string_view text = std::string_view(line).substr(line.find(' ') + 1);
    if (!text.starts_with(marker)) continue;
    // The reply may end in the middle of the number.
    const auto version = trim(text).ends_with('\'') ? fleet::version_after(text, marker) : std::nullopt;
    if (version) return {std::vector{*version}};
    break;
  }
  return {std::vector<fleet::Version>()};
}

std::vector<Installation> decode_installations(std::string_view body) {
  const json::value document = parse_bounded(body);
  return read_each(bare_list(document), [](const Fields& installation) {
    const auto account = installation.optional_object("account");
    return Installation{installation.number("id"), account ? lower(account->optional_text("login")) : ""};
  });
}

AccessToken decode_access_token(std::string_view body) {
  const json::value document = parse_bounded(body);
  const Fields fields(document);
  AccessToken granted{fields.text("token"), fields.time("expires_at")};
  if (granted.token.empty() || granted.token.size() > longest_token || printable(granted.token) != granted.token)
    throw DecodeError("\"token\" is not a token");
  return granted;
}

fleet::JobHint decode_workflow_job(std::string_view body) {
  const json::value document = parse_bounded(body);
  const auto repo = Fields(document).optional_object("repository");
  const auto job = Fields(document).optional_object("workflow_job");
  if (!repo || !job) throw DecodeError(R"("repository" or "workflow_job" is missing)");
  job->number("run_id");
  return {read_repo(*repo), read_job(*job), job->optional_text("head_sha"),
          stable_hash(job->optional_text("head_branch"))};
}

std::string decode_trouble_of_actions(std::string_view body) {
  const json::value document = parse_bounded(body);
  for (const json::value& item : Fields(document).list("components")) {
    const Fields component(item);
    const std::string name = lower(component.optional_text("name"));
    if (name != "actions" && name != "github actions") continue;
    const std::string status = component.text("status");
    if (status == "degraded_performance") return "degraded performance";
    if (status == "partial_outage") return "a partial outage";
    if (status == "major_outage") return "a major outage";
    if (status == "operational" || status == "under_maintenance") return "";
    throw DecodeError("it gives Actions an unknown status");
  }
  throw DecodeError("it has no component called Actions");
}

std::string decode_error_message(std::string_view body) try {
  return Fields(parse_bounded(body)).optional_text("message");
} catch (const DecodeError&) {
  return "";
}

}  // namespace runnerwatch::github
