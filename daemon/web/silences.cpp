#include <fmt/format.h>

#include "detect/parts.h"
#include "web/handlers.h"
#include "web/parameters.h"
#include "web/replies.h"

namespace runnerwatch::web {
namespace {

namespace json = boost::json;

constexpr std::size_t most_silences = 1000;

json::object described(const alert::Silence& silence, const Context& context) {
  json::object object = to_json(silence);
  object["in_force"] = silence.starts <= context.now;
  json::array& covered = object["incidents"].emplace_array();
  const alert::Silences alone{{silence.id, silence}};
  for (const alert::Incident* incident : context.monitor.incidents()) {
    if (is_silenced(*incident, alone, context.now)) covered.emplace_back(incident->id);
  }
  return object;
}

std::string warning_about_runner(const std::string& glob, const fleet::Fleet& fleet) {
  if (glob.empty()) return "";
  std::pair<std::size_t, std::string_view> nearest{SIZE_MAX, ""};
  for (const auto& [_, list] : fleet.lists) {
    for (const auto& [name, runner] : list.runners) {
      if (matches_glob(glob, name)) return "";
      if (!runner.ephemeral) nearest = std::min(nearest, {edit_distance(glob, name), name});
    }
  }
  return printable(fmt::format("the runner \"{}\" matches none that is listed now{}{}", glob,
                               nearest.second.empty() ? "" : "; the nearest is ", nearest.second));
}

// A mistyped glob would otherwise be found out only when the work that it was for wakes someone.
json::array warnings_about(const alert::Silence& silence, const Context& context) {
  const fleet::Fleet& fleet = context.monitor.fleet();
  std::set<std::string> scopes{detect::key_of_github(fleet).scope};
  std::set<fleet::ScopedName> pools;
  for (const auto& [name, _] : fleet.scopes) scopes.insert(name);
  for (const auto& [name, _] : fleet.orgs) scopes.insert(name);
  for (const auto& [name, _] : fleet.pools) pools.insert(name);
  for (const auto& [name, _] : fleet.queues) pools.insert(name);
  for (const alert::Incident* incident : context.monitor.incidents())
    pools.insert({incident->finding.key.scope, incident->finding.pool});
  const auto in_scope = [&](const std::string& scope) {
    return silence.scope.empty() || matches_glob(silence.scope, scope);
  };
  json::array warnings;
  if (std::ranges::none_of(scopes, in_scope)) {
    warnings.emplace_back(fmt::format("the scope \"{}\" matches nothing that is watched: {}", printable(silence.scope),
                                      name_some(fleet.policy.watched())));
    return warnings;
  }
  std::vector<std::string> names;
  for (const fleet::ScopedName& pool : pools) {
    if (in_scope(pool.scope) && !pool.name.empty())
      names.insert(names.end(), {pool.name, fleet::title_of(fleet, pool)});
  }
  const auto is_named = [&](const std::string& pool) { return matches_glob(silence.pool, pool); };
  if (!silence.pool.empty() && std::ranges::none_of(names, is_named)) {
    const auto distance = [&](const std::string& name) {
      return std::pair(!contains(name, silence.pool), edit_distance(silence.pool, name));
    };
    const std::string hint = names.empty() ? "" : "; the nearest is " + std::ranges::min(names, {}, distance);
    warnings.emplace_back(
        printable(fmt::format("the pool \"{}\" matches nothing that is watched{}", silence.pool, hint)));
  }
  if (const std::string warning = warning_about_runner(silence.runner, fleet); !warning.empty())
    warnings.emplace_back(warning);
  return warnings;
}

}  // namespace

http::Response confirm(int status, json::object document, const Context& context) {
  context.commit();
  document["stored"] = context.health.store_error.empty();
  return json_reply(status, document);
}

http::Response list_silences(const http::Request& /*request*/, const Context& context) {
  std::vector<const alert::Silence*> kept;
  for (const auto& [_, silence] : context.monitor.book().memory().silences) {
    if (silence.ends > context.now) kept.push_back(&silence);
  }
  std::ranges::stable_sort(kept, {}, &alert::Silence::ends);
  json::object document;
  json::array& silences = document["silences"].emplace_array();
  for (const alert::Silence* silence : kept) silences.push_back(described(*silence, context));
  return json_reply(200, document);
}

http::Response add_silence(const http::Request& request, const Context& context) {
  if (context.monitor.book().memory().silences.size() >= most_silences)
    return error_reply(409, fmt::format("there are {} silences already; expire some", most_silences));
  alert::Silence silence = alert::parse_silence(request.body, context.now);
  silence.by = context.user;
  const auto is_named = [&](const alert::Incident* incident) { return incident->id == silence.incident; };
  if (!silence.incident.empty() && std::ranges::none_of(context.monitor.incidents(), is_named))
    return error_reply(404, fmt::format("no incident {} is open; it may have ended", shorten(silence.incident, 40)));
  const auto is_in_story = [&](const alert::Incident* incident) { return incident->story == silence.story; };
  if (!silence.story.empty() && std::ranges::none_of(context.monitor.incidents(), is_in_story))
    return error_reply(404, fmt::format("no story {} is open; it may have ended", shorten(silence.story, 40)));
  json::array warnings = warnings_about(silence, context);
  json::object added = described(context.monitor.add_silence(std::move(silence), context.now), context);
  added["warnings"] = std::move(warnings);
  return confirm(201, std::move(added), context);
}

http::Response expire_silence(const http::Request& request, const Context& context) {
  const std::string id = lower(last_segment(request));
  if (!context.monitor.expire_silence(id, context.now))
    return error_reply(404, fmt::format("no silence {} is in force; it may have ended", shorten(id, 40)));
  return confirm(200, {{"id", id}}, context);
}

}  // namespace runnerwatch::web
