#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace runnerwatch {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;

// A point on the monitor's timeline: Unix time at the start, advancing steadily from then on.
using Time = std::chrono::sys_time<Duration>;

inline constexpr Time never = Time::max();
inline constexpr Time long_ago{};
inline constexpr Duration one_day = 24h;

double to_seconds(Duration duration);
double unix_seconds(Time time);

// "2026-12-25T09:12:00Z"
std::string iso_time(Time time);
// "2026-12-25 09:12 UTC"
std::string readable_time(Time time);
std::optional<Time> parse_iso_time(const std::string& text);
// As people write it too: with a space for the T, without seconds, or ending in UTC.
std::optional<Time> parse_time_with_zone(std::string text);
std::optional<Time> parse_http_date(const std::string& text);

// At most two units, rounded down: "45s", "47m", "2d 3h".
std::string describe(Duration duration);
// "500ms", "30s", "1h30m", "2h 30m", "7d"
std::optional<Duration> parse_duration(std::string_view text);

// `first` after one failure, doubling with each further one up to `longest`.
Duration back_off(Duration first, int failures, Duration longest);

// Only for the edge: the core is told the time.
inline Time wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

}  // namespace runnerwatch
