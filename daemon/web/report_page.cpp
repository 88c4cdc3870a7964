#include "core/report_query.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {

http::Response report_page(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  constexpr std::size_t most_days = 3660;
  const Time tomorrow = report::day_of(context.now) + one_day;
  const bool is_by_days = !asked.text("days").empty();
  if (is_by_days && !asked.text("since").empty()) throw std::invalid_argument("give since or days, not both");
  const Duration span = is_by_days
                            ? static_cast<int>(asked.count("days", 1, most_days)) * one_day
                            : std::min(asked.duration("since", 7 * one_day), static_cast<int>(most_days) * one_day);
  const Time from = (is_by_days ? tomorrow : context.now) - span;

  const bool is_brief = !asked.text("brief").empty();
  // The report is about to say that these have been filled in.
  const auto is_of_the_past = [&](const fleet::JobRecord& job) {
    return !job.only_revises_cause && job.ended < context.monitor.fleet().started;
  };
  if (std::ranges::any_of(context.monitor.history().jobs, is_of_the_past)) {
    context.store_history();
  }
  core::ReportQuery query(context.monitor, from, span, context.keep_history, context.health.store_error.empty(),
                          context.now);
  return from_history(context, [query = std::move(query), is_brief](const core::Archive& archive) {
    return json_reply(200, query.answer(archive, !is_brief));
  });
}

}  // namespace runnerwatch::web
