#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "fleet/reports.h"

// GitHub's JSON to reports. Unknown fields and status words are no errors; a missing or mistyped field that matters is.
namespace runnerwatch::github {

struct DecodeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A single object is a list of one.
using Items =
    std::variant<std::vector<fleet::RunnerReport>, std::vector<fleet::RepoReport>, std::vector<fleet::RunReport>,
                 std::vector<fleet::JobReport>, std::vector<fleet::Version>, std::vector<fleet::CutoffReport>>;

struct Page {
  Items items;
  std::optional<std::int64_t> total_count;
};

Page decode_runners(std::string_view body);
Page decode_runner(std::string_view body);
Page decode_repos(std::string_view body);
Page decode_runs(std::string_view body);
Page decode_run(std::string_view body);
Page decode_jobs(std::string_view body);
Page decode_job(std::string_view body);
Page decode_downloads(std::string_view body);
Page decode_release(std::string_view body);
Page decode_deprecation(std::string_view body);

// The `message` of an error reply; empty if the body is anything else, such as HTML.
std::string decode_error_message(std::string_view body);

}  // namespace runnerwatch::github
