#include "sim/writes.h"

#include <regex>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/collections.h"
#include "base/json_fields.h"
#include "base/text.h"

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;
using http::Response;

struct Write {
  World& world;
  json::value body;
  Id first = 0;  // The numbers in its path.
  Id second = 0;
};

Response created(const json::object& body) { return {201, {}, json::serialize(body)}; }
Response missing() { return error_reply(404, "Not Found"); }

Response run_again(World& world, Run& run, const Job* only) {
  if (run.status() != "completed") return error_reply(403, "This workflow is already running");
  const auto failed = those(run.jobs, [&](const Job& job) {
    return job.attempt == run.attempt && job.conclusion != "success" && (!only || &job == only);
  });
  if (failed.empty()) return error_reply(403, "This workflow run cannot be retried");
  world.rerun(run);
  for (const Job* job : failed) {
    Job& again = world.queue(run, job->labels);
    again.name = job->name;
    if (world.on_rerun) world.on_rerun(*job, again);
  }
  return created({});
}

Response rerun_failed_jobs(const Write& write) {
  Run* run = find_in(write.world.runs, write.first);
  return run ? run_again(write.world, *run, nullptr) : missing();
}

Response rerun_job(const Write& write) {
  const Job* job = find_in(write.world.jobs, write.first);
  return job ? run_again(write.world, *job->run, job) : missing();
}

Response add_comment(const Write& write) {
  const Id id = write.world.comments.empty() ? 1 : write.world.comments.rbegin()->first + 1;
  write.world.comments[id] = {write.first, text_at(write.body, "body")};
  return created({{"id", id}});
}

Response edit_comment(const Write& write) {
  Comment* comment = find_in(write.world.comments, write.first);
  if (!comment) return missing();
  comment->body = text_at(write.body, "body");
  return {200, {}, "{}"};
}

Response delete_comment(const Write& write) {
  return write.world.comments.erase(write.first) > 0 ? Response{204} : missing();
}

Response add_group(const Write& write) {
  const Id id = write.world.groups.rbegin()->first + 1;
  write.world.groups[id] = {id, text_at(write.body, "name"), std::vector<std::string>()};
  return created({{"id", id}});
}

Response move_to_group(const Write& write) {
  if (!write.world.groups.contains(write.first) || !write.world.runners.contains(write.second)) return missing();
  write.world.runners.at(write.second)->group = write.first;
  return {204};
}

Response replace_labels(const Write& write) {
  if (!write.world.runners.contains(write.first)) return missing();
  Labels& labels = write.world.runners.at(write.first)->labels;
  std::erase_if(labels, [](const std::string& label) { return !holds(linux_labels, label); });
  if (write.body.is_object()) std::ranges::copy(texts_at(write.body, "labels"), std::back_inserter(labels));
  return {200, {}, "{}"};
}

Response delete_runner(const Write& write) {
  if (!write.world.runners.contains(write.first)) return missing();
  if (write.world.runners.at(write.first)->busy)
    return error_reply(422, "Runner is currently running a job and cannot be deleted.");
  write.world.runners.erase(write.first);
  return {204};
}

}  // namespace

Response write(World& world, const http::Request& request, const Target& target) {
  static const std::vector<std::pair<std::regex, Response (*)(const Write&)>> writing_routes{
      {std::regex(R"(POST /repos/.*/actions/runs/(\d+)/rerun-failed-jobs)"), rerun_failed_jobs},
      {std::regex(R"(POST /repos/.*/actions/jobs/(\d+)/rerun)"), rerun_job},
      {std::regex(R"(POST /repos/.*/issues/(\d+)/comments)"), add_comment},
      {std::regex(R"(PATCH /repos/.*/issues/comments/(\d+))"), edit_comment},
      {std::regex(R"(DELETE /repos/.*/issues/comments/(\d+))"), delete_comment},
      {std::regex(R"(POST /orgs/acme/actions/runner-groups)"), add_group},
      {std::regex(R"(PUT /orgs/acme/actions/runner-groups/(\d+)/runners/(\d+))"), move_to_group},
      {std::regex(R"((?:PUT|DELETE) /.*/actions/runners/(\d+)/labels)"), replace_labels},
      {std::regex(R"(DELETE /.*/actions/runners/(\d+))"), delete_runner}};
  const std::string line = request.method + " " + target.path;
  std::smatch match;
  for (const auto& [pattern, answer] : writing_routes) {
    if (!std::regex_match(line, match, pattern)) continue;
    return answer({world, request.body.empty() ? json::value() : json::parse(request.body),
                   parse_number<Id>(match[1].str()).value_or(0), parse_number<Id>(match[2].str()).value_or(0)});
  }
  return missing();
}

}  // namespace runnerwatch::sim
