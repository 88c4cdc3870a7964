#include "github/schedule/run_reader.h"

#include <fmt/format.h>

namespace runnerwatch::github {

Query annotations_query(const std::string& repo, const fleet::Job& job) {
  return {.path = fmt::format("{}/check-runs/{}/annotations", owner_path(repo), job.check_run),
          .enough = [pages = 0](const Items&) mutable { return ++pages == 10; },
          .is_kept = false};
}

Query log_end_query(const std::string& repo, const fleet::Job& job) {
  return {.path = fmt::format("{}/actions/jobs/{}/logs", owner_path(repo), job.id),
          .enough_of_log =
              [step = job.failed_step](std::string_view tail) { return judge::end_of_step(tail, step).is_certain; },
          .is_kept = false};
}

judge::Reading reading_of_log(const Listing& listing, const fleet::Job& job, const judge::OperatorRules& causes) {
  return judge::read_log(judge::end_of_step(listing.as<std::string>().front(), job.failed_step), job.failed_step,
                         causes);
}

}  // namespace runnerwatch::github
