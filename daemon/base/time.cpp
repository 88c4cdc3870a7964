#include "base/time.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <ctime>

#include <fmt/chrono.h>

#include "base/text.h"

namespace runnerwatch {
namespace {

struct Unit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array<Unit, 5> units{{{"d", one_day}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr Duration longest_duration = 3650 * one_day;

std::tm to_utc(Time time) {
  return fmt::gmtime(std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count());
}

Time from_fields(std::tm fields) {
  const std::chrono::seconds offset{fields.tm_gmtoff};
  return Time{std::chrono::seconds{timegm(&fields)} - offset};
}

}  // namespace

double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

double unix_seconds(Time time) { return to_seconds(time.time_since_epoch()); }

std::string iso_time(Time time) { return fmt::format("{:%FT%T}Z", to_utc(time)); }

std::string readable_time(Time time) { return fmt::format("{:%F %R} UTC", to_utc(time)); }

std::optional<Time> parse_iso_time(const std::string& text) {
  std::tm fields{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (!rest) return std::nullopt;
  rest = strptime(rest + std::strspn(rest, ".0123456789"), "%z", &fields);
  if (!rest || *rest != '\0') return std::nullopt;
  return from_fields(fields);
}

std::optional<Time> parse_time_with_zone(std::string text) {
  constexpr std::size_t after_the_date = 10;
  constexpr std::size_t after_the_minutes = 16;
  if (text.size() <= after_the_minutes) return std::nullopt;
  if (text.ends_with("UTC")) text.replace(text.size() - 3, 3, "Z");
  if (text[after_the_date] == ' ') text[after_the_date] = 'T';
  if (text[after_the_minutes] != ':') text.insert(after_the_minutes, ":00");
  const auto time = parse_iso_time(text);
  // strptime would take the 31st of any month.
  std::tm date{};
  strptime(text.c_str(), "%F", &date);
  const auto day = std::chrono::year(date.tm_year + 1900) / (date.tm_mon + 1) / date.tm_mday;
  return day.ok() ? time : std::nullopt;
}

std::optional<Time> parse_http_date(const std::string& text) {
  std::tm fields{};
  if (!strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &fields)) return std::nullopt;
  return from_fields(fields);
}

std::string describe(Duration duration) {
  if (duration <= 0ms) return "0s";
  const auto* unit = std::ranges::find_if(units, [&](const Unit& each) { return duration >= each.length; });
  std::string text = fmt::format("{}{}", duration / unit->length, unit->suffix);
  if (unit->length >= 1h) {
    const Unit& finer = *std::next(unit);
    if (const auto rest = duration % unit->length / finer.length; rest > 0) {
      text += fmt::format(" {}{}", rest, finer.suffix);
    }
  }
  return text;
}

std::optional<Duration> parse_duration(std::string_view text) {
  if (text.empty()) return std::nullopt;
  Duration total{};
  while (!text.empty()) {
    std::uint32_t amount = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
    if (error != std::errc{}) return std::nullopt;
    text = {end, text.end()};
    const std::string_view suffix = text.substr(0, text.find_first_of("0123456789"));
    const auto* unit = std::ranges::find(units, suffix.size() < text.size() ? trim(suffix) : suffix, &Unit::suffix);
    if (unit == units.end()) return std::nullopt;
    total += amount * unit->length;
    if (total > longest_duration) return std::nullopt;
    text.remove_prefix(suffix.size());
  }
  return total;
}

Duration back_off(Duration first, int failures, Duration longest) {
  return std::min(first * (1 << std::clamp(failures - 1, 0, 16)), longest);
}

}  // namespace runnerwatch
