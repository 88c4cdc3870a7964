#include "alert/incidents/silence.h"

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "alert/incidents/route.h"
#include "base/json_line.h"
#include "detect/detector.h"

namespace runnerwatch::alert {
namespace {

namespace json = boost::json;

constexpr std::size_t longest_text = 1000;
constexpr Duration longest_silence = 366 * one_day;

constexpr auto matchers = std::to_array<std::pair<std::string_view, std::string Silence::*>>({
    {"incident", &Silence::incident},
    {"story", &Silence::story},
    {"kind", &Silence::kind},
    {"scope", &Silence::scope},
    {"pool", &Silence::pool},
    {"runner", &Silence::runner},
});

std::string text_of(std::string_view key, const json::value& value) {
  const std::string_view text = value.is_string() ? trim(value.get_string()) : "";
  if (text.empty() || text.size() > longest_text)
    throw std::invalid_argument(fmt::format("\"{}\" must be a text of 1 to {} bytes", shorten(key, 40), longest_text));
  return std::string(text);
}

Duration length_of(const std::string& text) {
  const auto length = parse_duration(lower(text));
  if (!length || *length <= 0s || *length > longest_silence) {
    throw std::invalid_argument(
        fmt::format("\"{}\" is not a length for a silence; write it like 30m, 2h or 7d, up to {}", shorten(text, 40),
                    describe(longest_silence)));
  }
  return *length;
}

// A time without a zone is refused, since the daemon's need not be that of whoever asks.
Time start_of(const std::string& text, Time now) {
  const auto delay = parse_duration(lower(text));
  const auto start = delay ? now + *delay : parse_time_with_zone(text);
  if (!start) {
    throw std::invalid_argument(
        fmt::format("\"{}\" is not a start for a silence; write a delay such as 12h, or a time with its "
                    "zone, such as 2027-01-09T22:00Z or '2027-01-09 23:00+01:00'",
                    shorten(text, 40)));
  }
  if (*start > now + longest_silence)
    throw std::invalid_argument(fmt::format("a silence must start within {}", describe(longest_silence)));
  return *start;
}

void check_matchers(const Silence& silence) {
  if (std::ranges::all_of(matchers, [&](const auto& matcher) { return (silence.*matcher.second).empty(); })) {
    throw std::invalid_argument(
        "say what to silence, by incident, story, kind, scope, pool or runner; the scope * is everything");
  }
  if (!silence.kind.empty() && !detect::detector_of(silence.kind)) {
    throw std::invalid_argument(fmt::format("\"{}\" is not a kind of incident; the kinds are {}",
                                            shorten(silence.kind, 40), detect::kind_names()));
  }
}

// In all but its runners.
bool matches(const Silence& silence, const detect::Finding& finding, std::string_view id, std::string_view story) {
  const auto pools = pools_of(finding);
  const auto is_silenced_pool = [&](const std::string& pool) {
    return matches_glob(silence.pool, pool) ||
           (!finding.pool_title.empty() && matches_glob(silence.pool, finding.pool_title));
  };
  return (silence.incident.empty() || silence.incident == id) && (silence.story.empty() || silence.story == story) &&
         (silence.kind.empty() || silence.kind == finding.key.kind) &&
         (silence.scope.empty() || matches_glob(silence.scope, finding.key.scope)) &&
         (silence.pool.empty() || (!pools.empty() && std::ranges::all_of(pools, is_silenced_pool)));
}

}  // namespace

Silence parse_silence(std::string_view request, Time now) {
  boost::system::error_code error;
  const json::value document = json::parse(request, error);
  if (!document.is_object()) throw std::invalid_argument("the body is not a JSON object");
  Silence silence{.starts = now};
  Duration length{};
  for (const auto& [name, value] : document.get_object()) {
    const std::string_view key = name;
    if (value.is_null()) continue;
    const auto* matcher = std::ranges::find(matchers, key, [](const auto& each) { return each.first; });
    if (matcher != matchers.end()) {
      silence.*matcher->second = text_of(key, value);
    } else if (key == "for") {
      length = length_of(text_of(key, value));
    } else if (key == "from") {
      silence.starts = start_of(text_of(key, value), now);
    } else if (key == "reason") {
      silence.reason = text_of(key, value);
    } else {
      throw std::invalid_argument(fmt::format(
          "\"{}\" is not a field; they are for, from, reason, incident, story, kind, scope, pool and runner",
          shorten(key, 40)));
    }
  }
  if (length == 0s || silence.reason.empty()) throw std::invalid_argument(R"(a silence needs "for" and "reason")");
  silence.ends = silence.starts + length;
  if (silence.ends <= now)
    throw std::invalid_argument(fmt::format("that silence would have ended at {}", readable_time(silence.ends)));
  silence.story = lower(silence.story);
  silence.kind = lower(silence.kind);
  silence.incident = lower(silence.incident);
  check_matchers(silence);
  return silence;
}

json::object to_json(const Silence& silence) {
  json::object object{{"id", silence.id},
                      {"reason", silence.reason},
                      {"by", text_or_null(silence.by)},
                      {"starts_at", iso_time(silence.starts)},
                      {"ends_at", iso_time(silence.ends)}};
  for (const auto& [key, member] : matchers) {
    object[key] = text_or_null(silence.*member);
  }
  return object;
}

bool is_silenced(const Incident& incident, const Silences& silences, Time now) {
  std::vector<std::string> runner_globs;
  for (const auto& [_, silence] : silences) {
    if (now < silence.starts || !matches(silence, incident.finding, incident.id, incident.story)) continue;
    if (silence.runner.empty()) return true;
    runner_globs.push_back(silence.runner);
  }
  const auto& runners = incident.finding.runners;
  return !runners.empty() && std::ranges::all_of(runners, [&](const detect::RunnerRef& runner) {
    return matches_any(runner_globs, runner.name);
  });
}

bool has_a_silence_of_its_own(const std::string& runner, const detect::Finding& finding, const Silences& silences,
                              Time now) {
  return std::ranges::any_of(silences, [&](const auto& entry) {
    const Silence& silence = entry.second;
    return !silence.runner.empty() && now >= silence.starts && matches_glob(silence.runner, runner) &&
           matches(silence, finding, "", "");
  });
}

void leave_out_silenced_runners(detect::Finding& finding, const Silences& silences, Time now) {
  // A queue's runners and a dead pool's are why it matters.
  if (finding.is_of_a_queue() || finding.pool_is_down()) return;
  std::set<std::string> names;
  for (const detect::RunnerRef& runner : finding.runners) {
    if (has_a_silence_of_its_own(runner.name, finding, silences, now)) names.insert(runner.name);
  }
  if (names.empty() || names.size() == finding.runners.size()) return;
  finding.silenced_runners = names.size();
  std::erase_if(finding.runners, [&](const detect::RunnerRef& runner) { return names.contains(runner.name); });
  finding.since = std::max(finding.since, std::ranges::min(finding.runners, {}, &detect::RunnerRef::since).since);
  if (finding.onset) finding.onset = std::max(*finding.onset, finding.since);
  std::erase_if(finding.jobs, [&](const detect::JobRef& job) { return names.contains(job.runner); });
  std::erase_if(finding.host_causes, [&](const detect::RunnerCause& cause) { return names.contains(cause.runner); });
  std::erase_if(finding.clues, [&](const detect::Clue& clue) { return names.contains(clue.name); });
  for (detect::Clue& clue : finding.clues)
    std::erase_if(clue.names, [&](const std::string& name) { return names.contains(name); });
}

bool is_outgrown(Silence& silence, const std::vector<const Incident*>& open) {
  std::optional<Gravity> present;
  for (const Incident* incident : open) {
    const bool is_named = silence.incident.empty()
                              ? incident->story == silence.story && !incident->finding.comes_of_githubs_outage()
                              : incident->id == silence.incident;
    if (is_named) (present ? *present : present.emplace()).add(incident->finding);
  }
  if (!present) return false;
  if (!silence.severity) {
    silence.severity = present->severity;
    silence.runners_named = present->runners;
    silence.pool_was_down = present->pool_is_down;
  }
  return present->exceeds({*silence.severity, silence.runners_named, silence.pool_was_down});
}

}  // namespace runnerwatch::alert
