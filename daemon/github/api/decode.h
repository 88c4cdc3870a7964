#pragma once

#include <stdexcept>
#include <variant>

#include <boost/json/value.hpp>

#include "base/bounded_json.h"
#include "fleet/facts/reports.h"
#include "judge/clues.h"

// GitHub's JSON to reports. Unknown fields and status words are no errors; a missing or mistyped field that matters is.
namespace runnerwatch::github {

using DecodeError = BadJson;

// A single object is a list of one. It is stored by its place here, so a new one goes last.
using Items = std::variant<std::vector<fleet::RunnerReport>, std::vector<fleet::RepoReport>,
                           std::vector<fleet::RunReport>, std::vector<fleet::JobReport>, std::vector<fleet::Version>,
                           std::vector<fleet::CutoffReport>, std::vector<fleet::GroupReport>, std::vector<std::string>,
                           std::vector<judge::Annotation>, std::vector<fleet::ConcurrencyReport>>;

struct Page {
  Items items;
  std::optional<std::int64_t> total_count;
};

class Fields;

fleet::JobReport read_job(const Fields& fields);
fleet::RunReport read_run(const Fields& fields);

Page decode_runners(std::string_view body);
Page decode_runner(std::string_view body);
Page decode_repos(std::string_view body);
Page decode_repo(std::string_view body);
Page decode_runs(std::string_view body);
Page decode_run(std::string_view body);
Page decode_jobs(std::string_view body);
Page decode_job(std::string_view body);
Page decode_downloads(std::string_view body);
Page decode_release(std::string_view body);
Page decode_deprecation(std::string_view body);
Page decode_groups(std::string_view body);
Page decode_group_repos(std::string_view body);
// Their names, which are their labels.
Page decode_hosted_runners(std::string_view body);
// Its head commit.
Page decode_pull(std::string_view body);
// Of a run: its own places in each.
Page decode_concurrency_groups(std::string_view body);
// All who hold it or wait for it, in order.
Page decode_concurrency_group(std::string_view body);
Page decode_annotations(std::string_view body);
// The runner's version, or nothing, from the start of a job's log.
Page decode_log(std::string_view body);

struct Installation {
  fleet::Id id = 0;
  std::string account;  // In lower case.
};

struct AccessToken {
  std::string token;
  Time expires;
};

std::vector<Installation> decode_installations(std::string_view body);
AccessToken decode_access_token(std::string_view body);
fleet::JobHint decode_workflow_job(std::string_view body);

// From a Statuspage's summary or components: "a major outage", or nothing if Actions is operational.
std::string decode_trouble_of_actions(std::string_view body);

// The `message` of an error reply; empty if the body is anything else, such as HTML.
std::string decode_error_message(std::string_view body);

}  // namespace runnerwatch::github
