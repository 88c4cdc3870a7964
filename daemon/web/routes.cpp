#include "web/routes.h"

#include <array>

#include <prometheus/text_serializer.h>

#include "base/text.h"
#include "crypto/crypto.h"
#include "http/gzip.h"
#include "web/explanation.h"
#include "web/exporter.h"
#include "web/history.h"
#include "web/look_ups.h"
#include "web/lost_jobs.h"
#include "web/page_files.h"
#include "web/parameters.h"
#include "web/replies.h"
#include "web/silences.h"
#include "web/status.h"

namespace runnerwatch::web {
namespace {

using http::Request;
using http::Response;

Response metrics_page(const Request& /*request*/, const Context& context) {
  auto families = Exporter(context).Collect();
  std::ranges::move(context.process.Collect(), std::back_inserter(families));
  return reply(200, "text/plain; version=0.0.4; charset=utf-8", prometheus::TextSerializer().Serialize(families));
}

Response readiness(const Request& /*request*/, const Context& context) {
  return context.monitor.ready()
             ? text_reply(200, "ready")
             : text_reply(503, "not every scope's runners and jobs have been read; see /api/v1/status");
}

Response incidents(const Request& request, const Context& context) {
  return json_reply(200, incidents_json(context.monitor, Parameters(request).text("runner")));
}

Response status(const Request& request, const Context& context) {
  return json_reply(
      200, status_json(context.monitor, context.health, context.now, !Parameters(request).text("brief").empty()));
}

struct Route {
  std::string_view method;
  std::string_view path;  // If it is below the root and ends in a slash, a name follows.
  Response (*answer)(const Request&, const Context&);

  bool serves(std::string_view asked) const {
    return path.size() > 1 && path.ends_with('/') ? asked.starts_with(path) : asked == path;
  }
};

constexpr std::array<Route, 21> routes{{
    {"GET", "/", page_file},
    {"GET", "/page.css", page_file},
    {"GET", "/page.js", page_file},
    {"GET", "/page/", page_file},
    {"GET", "/runbook.md", page_file},
    {"GET", "/metrics", metrics_page},
    {"GET", "/healthz", [](const Request&, const Context&) { return text_reply(200, "ok"); }},
    {"GET", "/readyz", readiness},
    {"GET", "/api/v1/incidents", incidents},
    {"GET", "/api/v1/status", status},
    {"GET", "/api/v1/incidents/", one_incident},
    {"GET", "/api/v1/runners", find_runners},
    {"GET", "/api/v1/jobs", find_jobs},
    {"GET", "/api/v1/pool", one_pool},
    {"GET", "/api/v1/report", report_page},
    {"GET", "/api/v1/explain", explanation},
    {"GET", "/api/v1/history/", history_page},
    {"GET", "/api/v1/lost-jobs", lost_jobs},
    {"GET", "/api/v1/silences", list_silences},
    {"POST", "/api/v1/silences", add_silence},
    {"DELETE", "/api/v1/silences/", expire_silence},
}};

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

// CI jobs can reach loopback, so being local proves nothing.
bool is_admin(const Request& request, const Context& context) {
  // A proxy's login may take Authorization for itself. Another site's page can set neither, since no reply allows it.
  std::string_view given = http::header(request.headers, "X-Runnerwatch-Token");
  const std::string_view authorization = http::header(request.headers, "Authorization");
  constexpr std::string_view scheme = "bearer ";
  if (given.empty() && lower(authorization).starts_with(scheme)) given = authorization.substr(scheme.size());
  return !context.admin_token.empty() && crypto::same_secret(trim(given), context.admin_token);
}

Response unauthorized(const Context& context) {
  Response refusal = json_reply(
      401, {{"error", context.admin_token.empty() ? "a dry run takes no changes"
                                                  : "this needs the token in the state directory's admin-token"}});
  refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
  return refusal;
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
  const auto* route = std::ranges::find_if(
      routes, [&](const Route& each) { return each.method == request.method && each.serves(path); });
  if (route == routes.end()) return no_route(path);
  if (route->method != "GET" && !is_admin(request, context)) return unauthorized(context);
  try {
    return compressed(route->answer(request, context),
                      contains(http::header(request.headers, "Accept-Encoding"), "gzip"));
  } catch (const std::invalid_argument& error) {
    return error_reply(400, error.what());
  }
}

}  // namespace runnerwatch::web
