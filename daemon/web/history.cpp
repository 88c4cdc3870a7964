#include "web/history.h"

#include <array>

#include "base/text.h"
#include "http/url.h"
#include "web/replies.h"

namespace runnerwatch::web {

namespace {

void add_blame(boost::json::array& jobs, const judge::OperatorRules& causes) {
  for (boost::json::value& job : jobs) {
    const boost::json::string* cause = job.at("cause").if_string();
    const boost::json::value blame =
        cause ? boost::json::value(name_of(judge::cause_named(*cause, causes).blame)) : nullptr;
    job.as_object()["blame"] = blame;
  }
}

}  // namespace

http::Response history_page(const http::Request& request, const Context& context) {
  const std::string_view path = http::without_query(request.url);
  const std::string_view parameters = http::query_of(request.url);

  constexpr std::array<std::string_view, 3> tables{"jobs", "usage", "incidents"};
  const auto* table = std::ranges::find(tables, path.substr(path.rfind('/') + 1));
  if (table == tables.end()) return error_reply(404, "the history has jobs, usage and incidents");
  const auto since = parse_duration(http::form_field(parameters, "since").value_or("1d"));
  if (!since) return error_reply(400, "since must be a duration, such as 7d");
  core::HistoryQuery query{static_cast<core::HistoryQuery::Table>(table - tables.begin()), context.now - *since};

  if (const std::string after = http::form_field(parameters, "after").value_or(""); !after.empty()) {
    const auto at = parse_number<std::int64_t>(after.substr(0, after.find('-')));
    const auto row = parse_number<std::int64_t>(after.substr(after.find('-') + 1));
    if (!at || !row) return error_reply(400, "after must be the previous page's next");
    query.at = Time(Duration(*at));
    query.row = *row;
  }
  if (!context.history) return error_reply(404, "a dry run keeps no history");
  return {.later = [query, archive = context.history, causes = context.monitor.fleet().policy.causes] {
    try {
      boost::json::object page = archive->page(query);
      if (query.table == core::HistoryQuery::Table::jobs) add_blame(page.at("rows").as_array(), causes);
      return json_reply(200, page);
    } catch (const std::runtime_error& error) {
      return error_reply(503, std::string("can't read the history: ") + error.what());
    }
  }};
}

}  // namespace runnerwatch::web
