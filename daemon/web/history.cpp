#include "web/history.h"

#include <array>

#include "base/text.h"
#include "http/url.h"
#include "web/replies.h"

namespace runnerwatch::web {

http::Response history_page(const http::Request& request, const Context& context) {
  const auto refuse = [](int status, const std::string& why) { return json_reply(status, {{"error", why}}); };
  const std::string_view path = http::without_query(request.url);
  const std::string parameters = request.url.substr(std::min(path.size() + 1, request.url.size()));

  constexpr std::array<std::string_view, 3> tables{"jobs", "usage", "incidents"};
  const auto* table = std::ranges::find(tables, path.substr(path.rfind('/') + 1));
  if (table == tables.end()) return refuse(404, "the history has jobs, usage and incidents");
  const auto since = parse_duration(http::form_field(parameters, "since").value_or("1d"));
  if (!since) return refuse(400, "since must be a duration, such as 7d");
  core::HistoryQuery query{static_cast<core::HistoryQuery::Table>(table - tables.begin()), context.now - *since};

  if (const std::string after = http::form_field(parameters, "after").value_or(""); !after.empty()) {
    const auto at = parse_number<std::int64_t>(after.substr(0, after.find('-')));
    const auto row = parse_number<std::int64_t>(after.substr(after.find('-') + 1));
    if (!at || !row) return refuse(400, "after must be the previous page's next");
    query.at = Time(Duration(*at));
    query.row = *row;
  }
  if (!context.history) return refuse(404, "a dry run keeps no history");
  return {.later = [refuse, query, read = context.history] {
    try {
      return json_reply(200, read(query));
    } catch (const std::runtime_error& error) {
      return refuse(503, std::string("can't read the history: ") + error.what());
    }
  }};
}

}  // namespace runnerwatch::web
