#include "sim/routes.h"

#include <algorithm>
#include <array>
#include <sstream>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "http/url.h"
#include "sim/shapes.h"

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;
using http::Response;

struct Call {
  const World& world;
  const Target& target;
  std::string owner;  // "acme" or "acme/app"
  const Repo* repo = nullptr;
  std::string wildcard;  // What the route's * stood for.

  Id id() const { return parse_number<Id>(wildcard.substr(0, wildcard.find('/'))).value_or(0); }
  // In "ID/attempts/N".
  std::optional<int> attempt() const {
    return contains(wildcard, "/") ? parse_number<int>(wildcard.substr(wildcard.rfind('/') + 1)) : std::nullopt;
  }
  std::string parameter(const std::string& name, const std::string& otherwise) const {
    const std::string* value = find_in(target.query, name);
    return value ? *value : otherwise;
  }
};

Response ok(const json::value& body) { return {200, {{"Content-Type", "application/json"}}, json::serialize(body)}; }

Response not_found() { return error_reply(404, "Not Found"); }

std::string url_with(const Target& target, const std::string& path, const std::map<std::string, std::string>& query) {
  std::vector<std::string> pairs;
  pairs.reserve(query.size());
  for (const auto& [name, value] : query) pairs.push_back(fmt::format("{}={}", name, http::encode_path(value)));
  return target.api_url + path + (pairs.empty() ? "" : "?") + join(pairs, "&");
}

// With no key, the page is a bare list.
template <typename Row>
Response page(const Call& call, const std::vector<const Row*>& rows, std::string_view key) {
  const auto skipped = [&](const Row* row) { return !key.empty() && call.world.skips && call.world.skips(row->id); };
  const std::size_t size = std::min<std::size_t>(100, std::stoul(call.parameter("per_page", "30")));
  const std::size_t number = std::stoul(call.parameter("page", "1"));
  json::array items;
  for (std::size_t i = (number - 1) * size; i < std::min(rows.size(), number * size); ++i) {
    if (!skipped(rows[i])) items.push_back(shape(call.world, *rows[i]));
  }
  Response response = key.empty() ? ok(items) : ok(json::object{{"total_count", rows.size()}, {key, std::move(items)}});
  if (number * size < rows.size()) {
    auto query = call.target.query;
    query["page"] = std::to_string(number + 1);
    response.headers.emplace_back("Link",
                                  fmt::format("<{}>; rel=\"next\"", url_with(call.target, call.target.path, query)));
  }
  return response;
}

Response runners(const Call& call) {
  std::vector<const Runner*> rows;
  rows.reserve(call.world.runners.size());
  for (const auto& [_, runner] : call.world.runners) {
    if (runner->owner == call.owner) rows.push_back(runner);
  }
  return page(call, rows, "runners");
}

Response runner(const Call& call) {
  const auto* found = find_in(call.world.runners, call.id());
  return found && (*found)->owner == call.owner ? ok(shape(call.world, **found)) : not_found();
}

Response downloads(const Call& call) {
  json::array list;
  list.push_back(
      json::object{{"filename", fmt::format("actions-runner-linux-x64-{}.tar.gz", call.world.latest_version)}});
  return ok(list);
}

Response deprecation(const Call& call) {
  const auto date = [&](const std::map<std::string, Time>& dates) {
    const Time* found = find_in(dates, call.wildcard);
    return found ? stamp(*found) : json::value();
  };
  if (call.wildcard != call.world.latest_version && !call.world.cutoffs.contains(call.wildcard)) return not_found();
  return ok(json::object{{"runtime_deprecates_at", date(call.world.cutoffs)},
                         {"registration_deprecates_at", date(call.world.registration_cutoffs)}});
}

Response repos(const Call& call) {
  std::vector<const Repo*> rows;
  rows.reserve(call.world.repos.size());
  for (const auto& [_, repo] : call.world.repos) {
    if (!repo.is_private || !call.target.path.starts_with("/users/")) rows.push_back(&repo);
  }
  return page(call, rows, call.target.path.starts_with("/installation/") ? "repositories" : "");
}

Response repo(const Call& call) { return call.repo ? ok(shape(call.world, *call.repo)) : not_found(); }

Response runs(const Call& call) {
  if (!call.repo) return not_found();
  std::vector<const Run*> rows(call.repo->runs.rbegin(), call.repo->runs.rend());
  if (const std::string* status = find_in(call.target.query, "status")) {
    std::erase_if(rows, [&](const Run* run) { return run->status() != *status; });
  }
  if (const std::string* branch = find_in(call.target.query, "branch"))
    std::erase_if(rows, [&](const Run* run) { return run->branch != *branch; });
  if (const std::string* commit = find_in(call.target.query, "head_sha"))
    std::erase_if(rows, [&](const Run* run) { return run->head_commit() != *commit; });
  if (const std::string* created = find_in(call.target.query, "created")) {
    const std::size_t dots = created->starts_with("<=") ? 0 : created->find("..");
    if (dots == std::string::npos) return error_reply(422, "Validation Failed");
    const auto earliest = dots == 0 ? long_ago : parse_iso_time(created->substr(0, dots));
    const auto latest = parse_iso_time(created->substr(dots + 2));
    if (!earliest || !latest) return error_reply(422, "Validation Failed");
    std::erase_if(rows, [&](const Run* run) { return run->created < *earliest || run->created >= *latest + 1s; });
  }
  return page(call, rows, "workflow_runs");
}

Response groups(const Call& call) {
  std::vector<const Group*> rows;
  rows.reserve(call.world.groups.size());
  for (const auto& [_, group] : call.world.groups) rows.push_back(&group);
  return page(call, rows, "runner_groups");
}

Response group_runners(const Call& call) {
  std::vector<const Runner*> rows;
  for (const auto& [_, runner] : call.world.runners) {
    if (runner->group == call.id()) rows.push_back(runner);
  }
  return page(call, rows, "runners");
}

Response group_repos(const Call& call) {
  const Group* group = find_in(call.world.groups, call.id());
  if (!group || !group->only_repos) return not_found();
  std::vector<const Repo*> rows;
  for (const auto& [_, repo] : call.world.repos) {
    if (holds(*group->only_repos, repo.name)) rows.push_back(&repo);
  }
  return page(call, rows, "repositories");
}

Response hosted_runners(const Call& call) {
  const auto* names = find_in(call.world.larger_runners, call.owner);
  if (!names) return not_found();  // As on Enterprise Server and the Free plan.
  json::array list;
  for (const std::string& name : *names) list.push_back(json::object{{"name", name}});
  return ok(json::object{{"total_count", list.size()}, {"runners", list}});
}

Response annotations(const Call& call) {
  const Job* found = find_in(call.world.jobs, call.id());
  if (!found) return not_found();
  json::array list;
  for (const std::string& message : found->annotations) {
    const bool is_warning = message.starts_with(said::warning);
    list.push_back(json::object{{"path", ".github"},
                                {"annotation_level", is_warning ? "warning" : "failure"},
                                {"message", message.substr(is_warning ? said::warning.size() : 0)}});
  }
  return ok(list);
}

Response job_log(const Call& call) {
  const Job* found = find_in(call.world.jobs, call.id());
  if (!found || !found->runner || !found->completed) return not_found();
  return {302, {{"Location", fmt::format("{}/{}?signature=s1gned", call.target.log_store_url, found->id)}}};
}

// The wildcard is "JOB/steps/POSITION".
Response step_log(const Call& call) {
  const std::vector<std::string> parts = split(call.wildcard, '/');
  const Job* found = find_in(call.world.jobs, parse_number<Id>(parts.front()).value_or(0));
  if (!call.world.serves_step_logs || !found || !found->runner || !found->completed) return not_found();
  if (parts.back() != (found->last_step == "Set up job" ? "0" : "1")) return not_found();
  return {302, {{"Location", fmt::format("{}/{}?signature=s1gned&step", call.target.log_store_url, found->id)}}};
}

Response log(const Call& call) { return contains(call.wildcard, "/steps/") ? step_log(call) : job_log(call); }

Response pull(const Call& call) {
  const std::string* head = find_in(call.world.pulls, call.id());
  return head ? ok(json::object{{"head", json::object{{"sha", *head}}}}) : not_found();
}

Response comments(const Call& call) {
  json::array list;
  for (const auto& [id, comment] : call.world.comments) {
    if (comment.pull == call.id())
      list.push_back(
          json::object{{"id", id}, {"body", comment.body}, {"user", json::object{{"login", comment.author}}}});
  }
  return ok(list);
}

Response run(const Call& call) {
  const Run* found = find_in(call.world.runs, call.id());
  return found ? ok(shape(call.world, *found)) : not_found();
}

Response jobs(const Call& call) {
  const Run* found = find_in(call.world.runs, call.id());
  if (!found) return not_found();
  const bool is_all = call.parameter("filter", "") == "all";
  std::vector<const Job*> rows;
  std::ranges::copy_if(found->jobs, std::back_inserter(rows), [&](const Job* job) {
    return is_all || job->attempt == call.attempt().value_or(found->attempt);
  });
  return page(call, rows, "jobs");
}

Response job(const Call& call) {
  const Job* found = find_in(call.world.jobs, call.id());
  return found ? ok(shape(call.world, *found)) : not_found();
}

json::object concurrency_group_of(const std::string& name, const std::vector<const Run*>& members) {
  json::array list;
  for (const Run* run : members) {
    list.push_back(json::object{{"run_id", run->id},
                                {"run_name", run->workflow},
                                {"status", run->status() == "pending" ? "pending" : "in_progress"}});
  }
  return {{"group_name", name}, {"total_count", list.size()}, {"group_members", list}};
}

Response concurrency_groups(const Call& call) {
  const Run* found = find_in(call.world.runs, call.id());
  if (!found || !call.world.tells_concurrency) return not_found();
  json::array groups;
  if (!found->concurrency_group.empty()) groups.push_back(concurrency_group_of(found->concurrency_group, {found}));
  return ok(json::object{{"total_count", groups.size()}, {"concurrency_groups", groups}});
}

Response concurrency_group(const Call& call) {
  std::vector<const Run*> members;
  std::ranges::copy_if(call.repo->runs, std::back_inserter(members), [&](const Run* run) {
    return run->concurrency_group == call.wildcard && run->status() != "completed";
  });
  return members.empty() ? not_found() : ok(concurrency_group_of(call.wildcard, members));
}

Response workflow(const Call& call) { return ok(json::object{{"id", call.id()}, {"name", "CI"}}); }

struct Route {
  std::string_view pattern;  // Below the organisation or repository.
  Response (*answer)(const Call&);
};

constexpr std::array routes{
    Route{"", repo},
    Route{"/repos", repos},
    Route{"/actions/runners", runners},
    Route{"/actions/runners/downloads", downloads},
    Route{"/actions/runners/deprecations/*", deprecation},
    Route{"/actions/runners/*", runner},
    Route{"/actions/runs", runs},
    Route{"/actions/runs/*/jobs", jobs},
    Route{"/actions/runs/*/concurrency_groups", concurrency_groups},
    Route{"/actions/concurrency_groups/*", concurrency_group},
    Route{"/actions/runs/*", run},
    Route{"/actions/workflows/*", workflow},
    Route{"/actions/jobs/*/logs", log},
    Route{"/actions/jobs/*", job},
    Route{"/actions/hosted-runners", hosted_runners},
    Route{"/actions/runner-groups", groups},
    Route{"/actions/runner-groups/*/runners", group_runners},
    Route{"/actions/runner-groups/*/repositories", group_repos},
    Route{"/pulls/*", pull},
    Route{"/issues/*/comments", comments},
    Route{"/check-runs/*/annotations", annotations},
};

Response dispatch(Call call, std::string_view rest) {
  for (const auto& [pattern, answer] : routes) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) {
      if (rest == pattern) return answer(call);
    } else if (rest.size() >= pattern.size() && rest.starts_with(pattern.substr(0, star)) &&
               rest.ends_with(pattern.substr(star + 1))) {
      call.wildcard = rest.substr(star, rest.size() - pattern.size() + 1);
      return answer(call);
    }
  }
  return not_found();
}

// Splits "/first/rest" into "first" and "/rest".
std::string take_segment(std::string_view& path) {
  const std::size_t end = std::min(path.find('/', 1), path.size());
  std::string segment(path.substr(0, end).substr(end == 0 ? 0 : 1));
  path.remove_prefix(end);
  return segment;
}

}  // namespace

Response error_reply(int status, const std::string& message) {
  return {status, {{"Content-Type", "application/json"}}, json::serialize(json::object{{"message", message}})};
}

Response route(const World& world, const Target& target) {
  if (target.path == "/repos/actions/runner/releases/latest")
    return ok(json::object{{"tag_name", "v" + world.latest_version}});
  if (target.path == "/user") return ok(json::object{{"login", "ci"}});
  std::string_view rest = target.path;
  const std::string kind = take_segment(rest);
  const std::string owner = lower(take_segment(rest));
  if (kind == "orgs" && owner == "acme" && !world.is_user) return dispatch({world, target, owner}, rest);
  if (kind == "enterprises" && (rest.starts_with("/actions/runners") || rest == "/actions/hosted-runners"))
    return dispatch({world, target, "enterprises/" + owner}, rest);
  if (holds(std::array{"/users/acme/repos", "/user/repos", "/installation/repositories"}, target.path))
    return repos({world, target});

  const Repo* repo = kind == "repositories" ? find_in(world.repos, parse_number<Id>(owner).value_or(0)) : nullptr;
  if (kind == "repos" && owner == "acme") {
    const std::string name = lower(take_segment(rest));
    repo = world.names.contains(name) ? find_in(world.repos, world.names.at(name)) : nullptr;
    if (repo && lower(repo->name) != name) {
      return {301, {{"Location", url_with(target, fmt::format("/repositories/{}{}", repo->id, rest), target.query)}}};
    }
  }
  return repo ? dispatch({world, target, "acme/" + repo->name, repo}, rest) : not_found();
}

}  // namespace runnerwatch::sim
