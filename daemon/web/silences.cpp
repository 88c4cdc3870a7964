#include "web/silences.h"

#include <fmt/format.h>

#include "base/text.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

constexpr std::size_t most_silences = 1000;

http::Response refusal(int status, std::string_view error) { return json_reply(status, {{"error", printable(error)}}); }

json::object described(const alert::Silence& silence, const Context& context) {
  json::object object = to_json(silence);
  json::array& covered = object["incidents"].emplace_array();
  const alert::Silences alone{{silence.id, silence}};
  for (const alert::Incident* incident : context.monitor.incidents()) {
    if (is_silenced(*incident, alone)) covered.emplace_back(incident->id);
  }
  return object;
}

http::Response confirm(int status, json::object document, const Context& context) {
  context.commit();
  document["stored"] = context.health.store_error.empty();
  return json_reply(status, document);
}

}  // namespace

http::Response list_silences(const http::Request& /*request*/, const Context& context) {
  std::vector<const alert::Silence*> in_force;
  for (const auto& [_, silence] : context.monitor.book().memory().silences) {
    if (silence.ends > context.now) in_force.push_back(&silence);
  }
  std::ranges::stable_sort(in_force, {}, &alert::Silence::ends);
  json::object document;
  json::array& silences = document["silences"].emplace_array();
  for (const alert::Silence* silence : in_force) silences.push_back(described(*silence, context));
  return json_reply(200, document);
}

http::Response add_silence(const http::Request& request, const Context& context) {
  if (context.monitor.book().memory().silences.size() >= most_silences)
    return refusal(409, fmt::format("there are {} silences already; expire some", most_silences));
  try {
    alert::Silence silence = alert::parse_silence(request.body, context.now);
    const auto is_named = [&](const alert::Incident* incident) { return incident->id == silence.incident; };
    if (!silence.incident.empty() && std::ranges::none_of(context.monitor.incidents(), is_named))
      return refusal(404, fmt::format("no incident {} is open; it may have ended", shorten(silence.incident, 40)));
    return confirm(201, described(context.monitor.add_silence(std::move(silence)), context), context);
  } catch (const alert::BadSilence& error) {
    return refusal(400, error.what());
  }
}

http::Response expire_silence(const http::Request& request, const Context& context) {
  const std::string_view path = http::without_query(request.url);
  const std::string id = lower(path.substr(path.rfind('/') + 1));
  if (!context.monitor.expire_silence(id))
    return refusal(404, fmt::format("no silence {} is in force; it may have ended", shorten(id, 40)));
  return confirm(200, {{"id", id}}, context);
}

}  // namespace runnerwatch::web
