#include <ranges>

#include "base/bounded_json.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

constexpr std::size_t most_waiting_shown = 100;
constexpr std::size_t longest_field = 1000;

void read_field(actions::Request& request, std::string_view key, const std::string& text) {
  if (key == "runner") {
    request.runner = text;
  } else if (key == "reason") {
    request.reason = text;
  } else if (key == "story") {
    request.story = lower(text);
  } else if (key == "url") {
    const auto link = github::parse_run_link(text);
    if (!link || (link->focus.run == 0 && link->focus.job == 0))
      throw std::invalid_argument("url must be the address of a run or a job");
    request.run = link->focus.run;
    request.job = link->focus.job;
  } else if (key == "for" || key == "after") {
    request.length = parse_duration(lower(text));
    if (request.length <= 0s)
      throw std::invalid_argument(
          fmt::format("\"{}\" is not a duration; write it like 30m, 2h or 7d", shorten(text, 40)));
  } else if (key != "action") {
    throw std::invalid_argument(fmt::format(
        "\"{}\" is not a field; they are action, runner, reason, for, url, story and after", shorten(key, 40)));
  }
}

actions::Request request_in(std::string_view body) {
  const json::value document = parse_bounded_or_null(body);
  if (!document.is_object()) throw std::invalid_argument("the body is not a JSON object");
  const auto kind = enum_named<actions::Kind>(text_under(document, "/action"));
  if (!kind) throw std::invalid_argument("action must be rerun, drain, undrain or prune");
  actions::Request request{*kind};
  for (const auto& [key, value] : document.get_object()) {
    if (value.is_null()) continue;
    if (!value.is_string() || value.get_string().size() > longest_field)
      throw std::invalid_argument(
          fmt::format("\"{}\" must be a text of up to {} bytes", shorten(key, 40), longest_field));
    read_field(request, key, std::string(trim(value.get_string())));
  }
  return request;
}

void add_waiting_runs(json::object& page, const core::Monitor& monitor) {
  json::array waiting;
  std::size_t count = 0;
  for (const auto& [id, lost] : monitor.actor().memory().lost_runs) {
    const fleet::Repo* repo = find_in(monitor.fleet().repos, lost.repo);
    if (lost.waits_for.empty() || !repo || count++ >= most_waiting_shown) continue;
    waiting.push_back(
        json::object{{"url", fmt::format("{}/{}/actions/runs/{}", monitor.fleet().policy.web_url, repo->name, id)},
                     {"jobs", lost.jobs.size()},
                     {"since", iso_time(lost.since)},
                     {"waits_for", lost.waits_for}});
  }
  page["waiting"] = std::move(waiting);
  page["waiting_runs"] = count;
}

}  // namespace

json::value drain_json(const std::string& runner, const fleet::OutOfService* drain) {
  if (!drain) return nullptr;
  return json::object{{"runner", runner},
                      {"reason", drain->reason},
                      {"by", drain->by},
                      {"since", iso_time(drain->since)},
                      {"until", time_or_null(drain->until)}};
}

http::Response list_actions(const http::Request& request, const Context& context) {
  const Parameters asked(request);
  const std::string id = asked.text("id");
  const auto before = asked.text("after").empty() ? INT64_MAX : parse_number<std::int64_t>(asked.text("after"));
  if (!before) return error_reply(400, "after must be the previous page's next");
  const std::size_t limit = asked.limit();
  json::object page{{"next", nullptr}};
  json::array rows;
  for (const auto& [number, action] : context.monitor.actor().memory().ledger.actions | std::views::reverse) {
    if (number >= *before || (!id.empty() && id != std::to_string(number))) continue;
    if (rows.size() == limit) {
      page["next"] = rows.back().at("id");
      break;
    }
    rows.push_back(to_json(action));
  }
  const std::size_t count = rows.size();
  page["actions"] = std::move(rows);
  add_waiting_runs(page, context.monitor);
  return page_reply(std::move(page), count);
}

http::Response add_action(const http::Request& request, const Context& context) try {
  actions::Request asked = request_in(request.body);
  asked.by = context.user;
  json::array rows;
  for (const actions::Action* action : context.monitor.ask_for(asked, context.now)) rows.push_back(to_json(*action));
  return confirm(202, {{"actions", std::move(rows)}}, context);
} catch (const actions::BadRequest& error) {
  return error_reply(409, error.what());
}

}  // namespace runnerwatch::web
