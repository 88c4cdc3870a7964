#include "chaos/tamper.h"

#include <random>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace runnerwatch::chaos {
namespace {

namespace json = boost::json;

void gather(json::value& value, std::vector<json::value*>& all) {
  all.push_back(&value);
  if (value.is_array()) {
    for (json::value& item : value.get_array()) gather(item, all);
  } else if (value.is_object()) {
    for (auto& member : value.get_object()) gather(member.value(), all);
  }
}

json::value odd_twin_of(const json::value& value, std::mt19937_64& random) {
  const auto one_of = [&](const auto& choices) { return choices.at(random() % choices.size()); };
  if (random() % 8 == 0) return nullptr;
  if (value.is_bool()) return !value.get_bool();
  if (value.is_array()) return json::array();
  if (value.is_int64())
    return one_of(std::array<std::int64_t, 7>{0, 1, -1, 2, value.get_int64() ^ 1, INT64_MAX, INT64_MIN});
  if (value.is_null() || (value.is_string() && value.get_string().ends_with('Z')))
    return one_of(
        std::array{"0000-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "2026-03-02T09:00:00Z", "9999-12-31T23:59:59Z"});
  return one_of(std::array{"", "queued", "in_progress", "completed", "offline", "success", "selected", "metal-1",
                           "other/app", "ACME/APP", "acme", "x-runner-abcde", "4294967295.0.0", "0.0.0",
                           "GitHub Actions", "a,b\n"});
}

}  // namespace

void tamper_with_replies(test::Scenario& scenario, std::uint64_t seed, std::uint64_t odds) {
  scenario.github.fault = [&world = scenario.world, odds, random = std::mt19937_64(seed)](
                              const sim::Target& target) mutable -> std::optional<http::Response> {
    if (random() % odds != 0) return std::nullopt;
    http::Response response = sim::route(world, target);
    if (response.status != 200) return response;
    json::value document = json::parse(response.body);
    std::vector<json::value*> values;
    gather(document, values);
    json::value& victim = *values[random() % values.size()];
    victim = odd_twin_of(victim, random);
    response.body = json::serialize(document);
    return response;
  };
}

}  // namespace runnerwatch::chaos
