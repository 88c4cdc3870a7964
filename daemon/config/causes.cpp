#include <fmt/format.h>

#include "config/sections.h"

// `causes`: the operator's own rules for why a job failed.
namespace runnerwatch::config {
namespace {

// Each name is a series for each pool.
constexpr std::size_t most_causes = 50;
constexpr std::size_t longest_cause_name = 40;
// Less would be found in nearly any log.
constexpr std::size_t shortest_phrase = 3;

std::string cause_name(const std::string& text) {
  const bool is_a_word = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
  if (text.empty() || text.size() > longest_cause_name || !is_a_word)
    throw BadValue(
        fmt::format("write up to {} small letters, digits, - and _, as in licence_server", longest_cause_name));
  return text;
}

std::string phrase(const std::string& text) {
  if (trim(text).size() < shortest_phrase) throw BadValue("is too short to tell one failure from another");
  if (contains(trim(text), "\n")) throw BadValue("must be part of one line");
  return std::string(trim(text));
}

// Without its full stop, as a built-in cause's is.
std::string advice(const std::string& text) {
  constexpr std::size_t longest = 500;
  if (text.size() > longest) throw BadValue("is over 500 bytes; give the next step, and a link to the rest");
  return printable(join(split(text.substr(0, text.size() - (text.ends_with('.') ? 1 : 0)), '\n'), " "));
}

judge::Blame blame(const std::string& text) {
  const auto known = enum_named<judge::Blame>(text);
  if (!known) throw BadValue("write infrastructure, external, base, job, unknown or none");
  return *known;
}

}  // namespace

void read_causes(const Setting& section, Config& config) {
  judge::OperatorRules& rules = config.monitor.policy.causes;
  for (const Setting& entry : section.items(most_causes)) {
    entry.expect_keys({"name", "contains", "blame", "advice"});
    for (const char* key : {"name", "contains", "blame"}) {
      if (!entry.find(key)) entry.fail(fmt::format("needs {}; each cause has name, contains and blame", key));
    }
    rules.push_back(
        {entry.find("name")->as(cause_name), entry.find("contains")->as(phrase), entry.find("blame")->as(blame)});
    entry.read("advice", rules.back().advice, advice);
    const judge::Blame meant = judge::cause_named(rules.back().name, rules).blame;
    if (meant != rules.back().blame)
      entry.find("blame")->fail(fmt::format("{} already has the blame {}; keep that, or choose another name",
                                            rules.back().name, name_of(meant)));
  }
}

}  // namespace runnerwatch::config
