#pragma once

#include <functional>

#include "github/api/decode.h"

namespace runnerwatch::github {

enum class Endpoint {
  runners,
  runner,
  repos,
  repo,
  runs,
  run,
  jobs,
  job,
  downloads,
  release,
  deprecation,
  groups,
  group_runners,
  group_repos,
  hosted_runners,
  annotations,
  log,
  log_end,
  pull,
  concurrency_groups,
  concurrency_group,
  installations,
  access_token
};

inline constexpr std::size_t endpoint_count = static_cast<std::size_t>(Endpoint::access_token) + 1;

struct EndpointInfo {
  std::string_view name;  // The `endpoint` label of the metrics.
  Page (*decode)(std::string_view body);
  int page_size;  // 0 where the reply is not paged.
  std::string_view permission;
};

const EndpointInfo& info(Endpoint endpoint);

// One thing to read, again and again. It keeps its identity when a repository is renamed.
struct Read {
  static constexpr int for_watching = 0;
  static constexpr int for_the_past = -1;

  Endpoint endpoint = Endpoint::runners;
  fleet::Id id = 0;           // Of the repository, run or group.
  fleet::Id item = 0;         // Of the runner or job.
  std::string name;           // Of the list's owner, the status filter or the version.
  int caller = for_watching;  // Or for_the_past, or the number of an inquiry.

  auto operator<=>(const Read&) const = default;
};

// Where a read goes this time.
struct Query {
  std::string path;
  // Ends a listing before its last page. Without it, every page is read.
  std::function<bool(const Items& page)> enough;
  // Takes from a page what is not to be kept.
  std::function<void(Items& page)> thin;
  std::size_t room_for_bulk = fleet::most_bulk;
  // Whether the end of a log reaches back far enough.
  std::function<bool(std::string_view tail)> enough_of_log;
  std::size_t page_size = 0;  // If it is smaller than usual.
  bool is_kept = true;        // If not, no page of it is cached or stored.
  std::string step_log;       // A path that is tried before that of the job's log.
};

inline bool first_page_only(const Items& /*page*/) { return true; }

struct Listing {
  Items items;
  bool whole = true;

  template <typename Report>
  const std::vector<Report>& as() const {
    return std::get<std::vector<Report>>(items);
  }
};

// "/enterprises/corp", "/orgs/acme" or "/repos/acme/app"
std::string owner_path(const std::string& owner);

}  // namespace runnerwatch::github
