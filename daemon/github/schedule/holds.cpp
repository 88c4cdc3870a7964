#include <fmt/format.h>

#include "github/schedule/inquiry.h"
#include "http/url.h"

namespace runnerwatch::github {
namespace {

using fleet::ConcurrencyReport;

Read read_of_hold(Endpoint endpoint, fleet::Id run) { return {.endpoint = endpoint, .id = run, .name = "hold"}; }

bool may_be_held(const fleet::Run& run) {
  const auto is_held = [](const auto& job) { return job.second.status == fleet::JobStatus::held; };
  return run.status == "pending" || (!run.completed() && std::ranges::any_of(run.jobs, is_held));
}

void take_places(fleet::GatheredRuns& gathered, fleet::Id run, const std::vector<ConcurrencyReport>& places) {
  const auto pending = std::ranges::find(places, false, &ConcurrencyReport::holds_it);
  if (pending != places.end()) gathered.holds[run].group = pending->group;
}

void take_members(fleet::Hold& hold, fleet::Id run, const std::vector<ConcurrencyReport>& members) {
  const auto own = std::ranges::find_if(members, [&](const auto& each) { return each.run == run && !each.holds_it; });
  if (own == members.end() || own == members.begin()) return;
  const ConcurrencyReport& first = members.front();
  hold = {hold.group, first.run, first.job_name.empty() ? first.run_name : first.job_name,
          static_cast<std::size_t>(own - members.begin() - 1)};
}

// Most groups are of one workflow and one branch.
void guess_holder(fleet::Hold& hold, const fleet::Run& held, const std::vector<fleet::RunReport>& newest_first) {
  for (const fleet::RunReport& other : newest_first) {
    const bool is_at_work = !other.completed() && other.status != "pending" && other.id != held.id;
    if (!is_at_work || other.workflow != held.workflow) continue;
    if (hold.run == 0 || other.branch == held.branch) hold = {.run = other.id, .name = other.workflow_name};
  }
}

}  // namespace

Wants reads_of_holds(const fleet::GatheredRuns& gathered, const std::string& repo, const std::set<Read>& made) {
  const std::string actions = owner_path(repo) + "/actions";
  Wants wants;
  for (const auto& [id, run] : gathered.runs) {
    if (!may_be_held(run)) continue;
    const fleet::Hold* hold = find_in(gathered.holds, id);
    if (const Read first = read_of_hold(Endpoint::concurrency_groups, id); !made.contains(first)) {
      wants.emplace(first, Query{fmt::format("{}/runs/{}/concurrency_groups", actions, id)});
    } else if (hold && hold->group.empty()) {
      // Enterprise Server has no such route.
      wants.emplace(read_of_hold(Endpoint::runs, id), Query{actions + "/runs", first_page_only});
    } else if (hold && hold->group.find_first_not_of('.') != std::string::npos) {
      // A workflow chooses the name, which must stay one part of the path.
      const std::string name = join(split(http::encode_path(hold->group), '/'), "%2F");
      wants.emplace(read_of_hold(Endpoint::concurrency_group, id),
                    Query{fmt::format("{}/concurrency_groups/{}", actions, name)});
    }
  }
  return wants;
}

bool is_read_of_a_hold(const Read& read) { return read.name == "hold"; }

void take_hold(fleet::GatheredRuns& gathered, const Read& read, const Listing* listing) {
  const fleet::Run& run = gathered.runs.at(read.id);
  // A held job may await an approval instead.
  if (run.status == "pending") gathered.holds.try_emplace(read.id);
  if (!listing) return;
  switch (read.endpoint) {
    case Endpoint::concurrency_groups: return take_places(gathered, read.id, listing->as<ConcurrencyReport>());
    case Endpoint::concurrency_group:
      return take_members(gathered.holds[read.id], read.id, listing->as<ConcurrencyReport>());
    default: return guess_holder(gathered.holds[read.id], run, listing->as<fleet::RunReport>());
  }
}

}  // namespace runnerwatch::github
