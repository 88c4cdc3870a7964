#include "web/routes.h"

#include <fmt/format.h>

#include "http/gzip.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

using http::Request;
using http::Response;

Response liveness(const Request& request, const Context& context) {
  Response response = text_reply(200, "ok");
  if (const std::string_view challenge = http::header(request.headers, "X-Runnerwatch-Challenge"); !challenge.empty())
    response.headers.emplace_back("X-Runnerwatch-Proof", proof_of(context.access.admin_token, challenge));
  return response;
}

Response readiness(const Request& /*request*/, const Context& context) {
  return context.monitor.ready()
             ? text_reply(200, "ready")
             : text_reply(503, "not every scope's runners and jobs have been read; see /api/v1/status");
}

struct Route {
  std::string_view method;
  std::string_view path;  // If it is below the root and ends in a slash, a name follows.
  Response (*answer)(const Request&, const Context&);
  Need need;
  std::optional<std::string_view> parameters;  // All that it takes. Other routes ignore their query.
  std::string_view suffix;                     // What follows the name.

  bool serves(std::string_view asked) const {
    return path.size() > 1 && path.ends_with('/') ? asked.starts_with(path) && asked.ends_with(suffix) : asked == path;
  }
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/", page_file, Need::a_known_host},
    {"GET", "/page.css", page_file, Need::a_known_host},
    {"GET", "/page.js", page_file, Need::a_known_host},
    {"GET", "/page/", page_file, Need::a_known_host},
    {"GET", "/runbook.md", page_file, Need::a_known_host},
    {"GET", "/login", log_in, Need::a_known_host},
    {"GET", "/metrics", metrics_page, Need::nothing},
    {"GET", "/healthz", liveness, Need::nothing},
    {"GET", "/readyz", readiness, Need::nothing},
    {"GET", "/api/v1/incidents", open_incidents, Need::reading, "runner"},
    {"GET", "/api/v1/status", status, Need::reading, "brief"},
    {"GET", "/api/v1/incidents/", one_incident, Need::reading, ""},
    {"POST", "/api/v1/incidents/", acknowledge, Need::writing, "", "/ack"},
    {"GET", "/api/v1/runners", find_runners, Need::reading, "q name scope pool state version limit after"},
    {"GET", "/api/v1/jobs", find_jobs, Need::reading, "q status limit after"},
    {"GET", "/api/v1/pool", one_pool, Need::reading, "scope name since"},
    {"GET", "/api/v1/report", report_page, Need::reading, "since days brief"},
    {"GET", "/api/v1/explain", explanation, Need::reading, "url"},
    {"GET", "/api/v1/history/", history_page, Need::reading,
     "since order limit after runner repo conclusion story kind q leads"},
    {"GET", "/api/v1/lost-jobs", lost_jobs, Need::reading, "since incident story repo"},
    {"GET", "/api/v1/silences", list_silences, Need::reading, ""},
    {"POST", "/api/v1/silences", add_silence, Need::writing, ""},
    {"DELETE", "/api/v1/silences/", expire_silence, Need::writing, ""},
    {"GET", "/api/v1/actions", list_actions, Need::reading, "id limit after"},
    {"POST", "/api/v1/actions", add_action, Need::writing, ""},
    {"POST", "/api/v1/login-links", add_login_link, Need::the_token, ""},
});

Response no_route(std::string_view path) {
  std::vector<std::string> methods;
  std::vector<std::string> readable;
  for (const Route& route : routes) {
    if (route.serves(path)) methods.emplace_back(route.method == "GET" ? "GET, HEAD" : route.method);
    if (route.method == "GET") readable.emplace_back(route.path);
  }
  if (methods.empty()) return text_reply(404, "not found; runnerwatch serves " + name_some(readable, readable.size()));
  Response refusal = text_reply(405, "this route takes only " + join(methods, ", "));
  refusal.headers.emplace_back("Allow", join(methods, ", "));
  return refusal;
}

// One that was ignored would give an answer that looks filtered, and isn't.
void check_parameters(const Request& request, std::string_view taken) {
  const std::vector<std::string> known = split(taken, ' ');
  const Parameters well_formed(request);
  std::set<std::string> seen;
  for (const std::string& name : http::names_of_fields(http::query_of(request.url))) {
    if (!holds(known, name))
      throw std::invalid_argument(fmt::format("\"{}\" is no parameter of this route, which takes {}", shorten(name, 40),
                                              taken.empty() ? "none" : name_some(known, known.size())));
    if (!seen.insert(name).second) throw std::invalid_argument(name + " is given twice");
  }
}

Response compressed(Response response, bool takes_gzip) {
  if (response.ask_again) return response;
  if (response.later)
    return {.later = [later = std::move(response.later), takes_gzip] { return compressed(later(), takes_gzip); }};
  response.headers.emplace_back("Vary", "Accept-Encoding");
  if (takes_gzip && !response.body.empty()) {
    response.body = http::gzip(response.body);
    response.headers.emplace_back("Content-Encoding", "gzip");
  }
  return response;
}

}  // namespace

Response respond(const Request& request, const Context& context) {
  const std::string_view path = http::without_query(request.url);
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  const auto* route =
      std::ranges::find_if(routes, [&](const Route& each) { return each.method == method && each.serves(path); });
  if (route == routes.end()) return no_route(path);
  if (auto refusal = refusal_of(request, route->need, context)) return std::move(*refusal);
  try {
    if (route->parameters) check_parameters(request, *route->parameters);
    Context of_user = context;
    of_user.user = user_of(request, context);
    return compressed(route->answer(request, of_user),
                      contains(http::header(request.headers, "Accept-Encoding"), "gzip"));
  } catch (const std::invalid_argument& error) {
    return error_reply(400, error.what());
  }
}

}  // namespace runnerwatch::web
