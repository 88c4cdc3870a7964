#include "web/handlers.h"
#include "web/replies.h"

namespace runnerwatch::web {

// By their paths below the root. embed.cmake writes it.
const std::map<std::string_view, std::string_view>& embedded_files();

namespace {

std::string type_of(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript";
  if (path.ends_with(".css")) return "text/css";
  return path.ends_with(".html") ? "text/html" : "text/plain";
}

}  // namespace

http::Response page_file(const http::Request& request, const Context& /*context*/) {
  std::string_view path = http::without_query(request.url);
  // An incident's `runbook` is a relative link, which the page follows up.
  if (path == "/" || path == "/runbook.md") path = "/page.html";
  const std::string_view* contents = find_in(embedded_files(), path);
  if (!contents) return text_reply(404, "the page has no such file");
  // They change only with the program, but a browser must ask, so that an upgrade shows at once.
  const std::string etag = "W/\"" + std::to_string(stable_hash(*contents)) + "\"";
  const bool is_known = http::header(request.headers, "If-None-Match") == etag;
  http::Response response =
      reply(is_known ? 304 : 200, type_of(path) + "; charset=utf-8", std::string(is_known ? "" : *contents));
  response.headers.insert(
      response.headers.end(),
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "no-referrer"},
       {"Cache-Control", "no-cache"},
       {"ETag", etag}});
  return response;
}

}  // namespace runnerwatch::web
