#include "fleet/facts/off_hours.h"

#include <cctz/time_zone.h>

namespace runnerwatch::fleet {

bool OffHours::covers(Time time) const {
  cctz::time_zone zone;
  cctz::load_time_zone(timezone, &zone);  // From the library's cache, since the configuration has loaded it.
  const cctz::civil_second local = cctz::convert(time, zone);
  const cctz::civil_day day(local);
  const std::chrono::seconds clock{local - cctz::civil_second(day)};
  const auto begins_on = [&](cctz::civil_day each) {
    return days.test(static_cast<std::size_t>(cctz::get_weekday(each)));
  };
  if (from < to) return begins_on(day) && clock >= from && clock < to;
  return (begins_on(day) && clock >= from) || (begins_on(day - 1) && clock < to);
}

bool is_time_zone(const std::string& name) {
  cctz::time_zone zone;
  return cctz::load_time_zone(name, &zone);
}

}  // namespace runnerwatch::fleet
