#include "sim/logs.h"

#include <fmt/format.h>

#include "base/text.h"

namespace runnerwatch::sim {
namespace {

std::string log_of(const Job& job, bool of_last_step) {
  std::string log = "\xEF\xBB\xBF";
  std::string time = iso_time(*job.started);
  const auto print = [&](std::string_view line) {
    fmt::format_to(std::back_inserter(log), "{:.19}.0000000Z {}\n", time, line);
  };
  print("Requested labels: " + join(job.labels, ", "));
  for (int n = 0; n < 12; ++n) print("Evaluating the condition of " + job.name);
  print(fmt::format("Current runner version: '{}'", job.runner_version));
  time = iso_time(*job.completed);
  if (job.last_step != "Set up job") {
    if (of_last_step) log.clear();
    print("##[group]Run make");
    print("##[endgroup]");
  }
  for (int n = 0; n < 20; ++n) print(std::string(1000, '.'));
  for (const std::string& line : job.output) print(line);
  for (const std::string& message : job.annotations)
    print((message.starts_with(said::warning) ? "" : "##[error]") + message);
  if (of_last_step) return log;
  print("Post job cleanup.");
  for (std::size_t n = 0; n < job.lines_of_clean_up; ++n)
    print("[command]/usr/bin/git config --local --unset-all http.extraheader");
  print("Cleaning up orphan processes");
  return log;
}

}  // namespace

http::Response stored_log(const Job& job, std::string_view range, bool of_last_step) {
  const std::string log = log_of(job, of_last_step);
  const std::size_t dash = range.find('-');
  const auto first = range.starts_with("bytes=") ? parse_number<std::size_t>(range.substr(6, dash - 6)) : std::nullopt;
  if (!first) return {200, {}, log};
  if (*first >= log.size()) return {416};
  const std::size_t last =
      std::min(parse_number<std::size_t>(range.substr(dash + 1)).value_or(log.size()), log.size() - 1);
  return {206,
          {{"Content-Range", fmt::format("bytes {}-{}/{}", *first, last, log.size())}},
          log.substr(*first, last - *first + 1)};
}

}  // namespace runnerwatch::sim
