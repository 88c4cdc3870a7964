#include "web/routes.h"

#include <array>

#include <boost/json/serialize.hpp>
#include <prometheus/text_serializer.h>

#include "base/text.h"
#include "http/gzip.h"
#include "web/exporter.h"
#include "web/status.h"

namespace runnerwatch::web {
namespace {

struct Context {
  const core::Monitor& monitor;
  const prometheus::Collectable& process;
  Time now;
};

http::Response reply(int status, std::string type, std::string body) {
  return {status, {{"Content-Type", std::move(type)}, {"X-Content-Type-Options", "nosniff"}}, std::move(body)};
}

http::Response text(int status, const std::string& line) {
  return reply(status, "text/plain; charset=utf-8", line + "\n");
}

http::Response json(const boost::json::object& document) {
  return reply(200, "application/json", boost::json::serialize(document) + "\n");
}

http::Response metrics_page(const Context& context) {
  auto families = Exporter(context.monitor, context.now).Collect();
  std::ranges::move(context.process.Collect(), std::back_inserter(families));
  return reply(200, "text/plain; version=0.0.4; charset=utf-8", prometheus::TextSerializer().Serialize(families));
}

http::Response readiness(const Context& context) {
  return context.monitor.ready() ? text(200, "ready")
                                 : text(503, "not every scope's runners and jobs have been read; see /api/v1/status");
}

struct Route {
  std::string_view path;
  http::Response (*answer)(const Context&);
};

constexpr std::array<Route, 5> routes{{
    {"/metrics", metrics_page},
    {"/healthz", [](const Context&) { return text(200, "ok"); }},
    {"/readyz", readiness},
    {"/api/v1/incidents", [](const Context& context) { return json(incidents_json(context.monitor)); }},
    {"/api/v1/status", [](const Context& context) { return json(status_json(context.monitor, context.now)); }},
}};

http::Response not_found() {
  std::vector<std::string> paths;
  paths.reserve(routes.size());
  for (const Route& route : routes) paths.emplace_back(route.path);
  return text(404, "not found; runnerwatch serves " + name_some(paths, paths.size()));
}

}  // namespace

http::Response respond(const http::Request& request, const core::Monitor& monitor,
                       const prometheus::Collectable& process, Time now) {
  const std::string_view path = std::string_view(request.url).substr(0, request.url.find('?'));
  const auto* route = std::ranges::find(routes, path, &Route::path);
  if (route == routes.end()) return not_found();
  if (request.method != "GET") {
    http::Response refusal = text(405, "only GET and HEAD are allowed");
    refusal.headers.emplace_back("Allow", "GET, HEAD");
    return refusal;
  }
  http::Response response = route->answer({monitor, process, now});
  response.headers.emplace_back("Vary", "Accept-Encoding");
  if (contains(http::header(request.headers, "Accept-Encoding"), "gzip")) {
    response.body = http::gzip(response.body);
    response.headers.emplace_back("Content-Encoding", "gzip");
  }
  return response;
}

}  // namespace runnerwatch::web
