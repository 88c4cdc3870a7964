#include "github/api/read.h"

#include <array>

#include "base/text.h"
#include "fleet/facts/policy.h"
#include "http/url.h"

namespace runnerwatch::github {
namespace {

constexpr std::string_view runners_permission =
    "an organisation's runners need \"Self-hosted runners: read\" (classic token: admin:org), a repository's need "
    "\"Administration: read\" (classic token: repo), and an enterprise's a classic token with "
    "manage_runners:enterprise";
constexpr std::string_view actions_permission = "runs and jobs need \"Actions: read\" (classic token: repo)";
constexpr std::string_view metadata_permission = "repositories need \"Metadata: read\" (classic token: repo)";

constexpr std::string_view app_permission = "the App must be installed on this account, and not be suspended";

// A run is 13 KB, so its pages are smaller.
constexpr std::array<EndpointInfo, endpoint_count> endpoints{{
    {"runners", decode_runners, 100, runners_permission},
    {"runner", decode_runner, 0, runners_permission},
    {"repos", decode_repos, 100, metadata_permission},
    {"repo", decode_repo, 0, metadata_permission},
    {"runs", decode_runs, 50, actions_permission},
    {"run", decode_run, 0, actions_permission},
    {"jobs", decode_jobs, 100, actions_permission},
    {"job", decode_job, 0, actions_permission},
    {"downloads", decode_downloads, 0, runners_permission},
    {"release", decode_release, 0,
     "the version comes with the runners' permission, and detect.latest_version can stand in for it"},
    {"deprecation", decode_deprecation, 0, runners_permission},
    {"groups", decode_groups, 100, runners_permission},
    {"group_runners", decode_runners, 100, runners_permission},
    {"group_repos", decode_group_repos, 100, runners_permission},
    {"hosted_runners", decode_hosted_runners, 100,
     "an organisation's larger runners need \"Administration: read\" (classic token: manage_runners:org), and an "
     "enterprise's a classic token with manage_runners:enterprise"},
    {"annotations", decode_annotations, 100,
     "annotations need a classic token with repo, or an App with \"Checks: read\"; a fine-grained token can't read "
     "them"},
    {"log", decode_log, 0, actions_permission},
    {"log_end", nullptr, 0, actions_permission},
    {"pull", decode_pull, 0,
     "a pull request needs \"Pull requests: read\" (classic token: repo); a run's address doesn't"},
    {"concurrency_groups", decode_concurrency_groups, 0, actions_permission},
    {"concurrency_group", decode_concurrency_group, 0, actions_permission},
    {"installations", nullptr, 100, app_permission},
    {"access_token", nullptr, 0, app_permission},
}};

}  // namespace

const EndpointInfo& info(Endpoint endpoint) { return endpoints.at(static_cast<std::size_t>(endpoint)); }

std::string owner_path(const std::string& owner) {
  if (fleet::is_enterprise(owner)) return "/" + http::encode_path(owner);
  return (contains(owner, "/") ? "/repos/" : "/orgs/") + http::encode_path(owner);
}

}  // namespace runnerwatch::github
