#include <fmt/format.h>

#include "base/text.h"
#include "footprint/measure.h"
#include "scale/day.h"
#include "scale/organisation.h"

namespace runnerwatch {
namespace {

class Report {
 public:
  void at_most(std::string_view measure, double value, double target, std::string_view note = "") {
    row(measure, value, fmt::format("at most {}", target), value <= target, note);
  }
  void at_least(std::string_view measure, double value, double target, std::string_view note = "") {
    row(measure, value, fmt::format("at least {}", target), value >= target, note);
  }
  int misses() const { return misses_; }

 private:
  void row(std::string_view measure, double value, const std::string& target, bool met, std::string_view note) {
    misses_ += met ? 0 : 1;
    fmt::print("{:<46}{:>8.5g}  {:<15}{:<8}{}\n", measure, std::round(value * 100) / 100, target,
               met ? "met" : "MISSED", note);
  }

  int misses_ = 0;
};

template <typename Count>
double real(Count count) {
  return static_cast<double>(count);
}

void print_faults(const scale::Day& day) {
  for (const auto& [name, sort] : day.faults) {
    fmt::print("  {:<84}{} of {} in time; slowest {:.0f} s of {:.0f}\n", name, sort.injected - sort.late, sort.injected,
               to_seconds(sort.slowest), to_seconds(sort.bound));
  }
  for (const std::string& error : day.errors) fmt::print("  ! {}\n", error);
  for (const auto& [why, count] : day.charged_by_reason) {
    if (count >= 10) fmt::print("  {:>5} charged an hour: {}\n", count, why);
  }
}

void check_projection(Report& report, const scale::Play& plan, const scale::Day& day) {
  const std::int64_t projected = scale::projected_requests(plan);
  report.at_most("doctor's projection is off the mean, in %",
                 100 * std::abs(real(projected) / real(day.mean_once_warm) - 1), 20,
                 fmt::format("{} against {}", projected, day.mean_once_warm));
}

void requests(Report& report, std::uint64_t seed) {
  const scale::Day day = scale::play({.seed = seed});
  report.at_most("Charged requests in any hour, large", real(day.most_in_an_hour), 4000,
                 "first pass " + describe(day.first_pass));
  report.at_most("The same from the third hour on", real(day.most_once_warm), 3700,
                 fmt::format("mean {}", day.mean_once_warm));
  report.at_most("Faults found late or never", day.total(&scale::Day::Sort::late), 0,
                 fmt::format("of {}", day.total(&scale::Day::Sort::injected)));
  print_faults(day);
  report.at_most("False alarms", day.false_alarms, 0);
  report.at_most("Requests refused for a limit", real(day.refused), 0, fmt::format("of {}", day.requests));
  check_projection(report, {.seed = seed}, day);
  report.at_most("Jobs held after 24 h, over those after 6 h", real(day.jobs_held.back()) / real(day.jobs_held.at(5)),
                 1.2, fmt::format("{} jobs", day.jobs_held.back()));
  const scale::Day machines = scale::play({.size = scale::large_with_machines, .length = 6h, .seed = seed});
  report.at_most("Charged in any hour, with unmarked machines", real(machines.most_in_an_hour), 4000);
  report.at_most("Their faults found late or never", machines.total(&scale::Day::Sort::late), 0,
                 fmt::format("of {}", machines.total(&scale::Day::Sort::injected)));
  for (const std::string& error : machines.errors) fmt::print("  ! {}\n", error);
  report.at_most("Their false alarms", machines.false_alarms, 0);
  const scale::Day idle = scale::play({.length = 6h, .faults = false, .idle = true, .seed = seed});
  report.at_most("Charged requests in any hour, idle and warm", real(idle.most_once_warm), 20);
}

void ordinary(Report& report, std::uint64_t seed) {
  for (const auto& [runners, least_counted] : {std::pair{100, 98}, {250, 95}, {500, 0}}) {
    const scale::OrdinaryDay day = scale::play_organisation(runners, 6h, seed);
    fmt::print("{} runners, {} runs an hour\n", runners, day.runs_an_hour);
    report.at_most("Charged requests an hour", real(day.charged_an_hour), 4000,
                   fmt::format("doctor projects a need of {}", scale::projected_for_organisation(runners, seed)));
    report.at_most("Minutes to find a stuck job", to_seconds(day.slowest_stuck_job) / 60, 11,
                   fmt::format("of {}", day.faults / 2));
    report.at_most("Minutes to find a lost job", to_seconds(day.slowest_lost_job) / 60, 12,
                   fmt::format("of {}", day.faults / 2));
    report.at_least("Jobs counted, in %", 100 * day.counted, least_counted,
                    fmt::format("{} runs said to be left out", day.runs_said_to_be_left_out));
    report.at_most("False alarms", real(day.false_alarms.size()), 0, name_some(day.false_alarms, 2));
    report.at_most("Runs held after 6 h, over those after 3 h", real(day.runs_held.back()) / real(day.runs_held.at(2)),
                   1.2, fmt::format("{} runs", day.runs_held.back()));
    print_faults({.charged_by_reason = day.charged_by_reason});
  }
}

scale::Play huge_fleet(Duration length, std::uint64_t seed) {
  return {.size = scale::huge,
          .length = length,
          .between_faults = 10min + 7s,
          .webhooks = true,
          .loses_webhooks = true,
          .seed = seed,
          .prepare = scale::use_an_app};
}

void huge_requests(Report& report, std::uint64_t seed) {
  const scale::Play plan = huge_fleet(9h + 30min, seed);
  const scale::Day day = scale::play(plan);
  report.at_most("Charged requests in any hour, huge", real(day.most_in_an_hour), 10'000,
                 "first pass " + describe(day.first_pass));
  report.at_least("Faults injected", day.total(&scale::Day::Sort::injected), 50);
  report.at_most("Faults found late or never", day.total(&scale::Day::Sort::late), 0);
  print_faults(day);
  report.at_most("False alarms", day.false_alarms, 0);
  report.at_most("Requests refused for a limit", real(day.refused), 0, fmt::format("of {}", day.requests));
  check_projection(report, plan, day);
}

void huge_without_webhooks(Report& report, std::uint64_t seed) {
  scale::Play plan = huge_fleet(4h, seed);
  plan.webhooks_stop_after = 100min;
  const scale::Day day = scale::play(plan);
  report.at_most("Minutes to monitor_late once webhooks stop",
                 to_seconds(day.first_said_late.value_or(one_day) - *plan.webhooks_stop_after) / 60, 15);
  report.at_most("Dead machines then found late or never", day.total(&scale::Day::Sort::late), 0,
                 fmt::format("of {}", day.total(&scale::Day::Sort::injected)));
  print_faults(day);
  report.at_most("False alarms then", day.false_alarms, 0);
}

std::string context_of(const footprint::Footprint& found) {
  return fmt::format("{:.1f} halfway, {:.1f} at the end; {} runners, {} incidents", found.halfway_mib, found.final_mib,
                     found.runners, found.incidents);
}

using footprint::Access;
constexpr const char* program = BUILD_DIR "/runnerwatch";

void huge_resources(Report& report) {
  const auto found = footprint::measure(program, scale::huge, Access::app_and_webhooks, 5min);
  report.at_most("Peak resident MiB, huge", found.peak_mib, 100, context_of(found));
  report.at_most("CPU in % of a core, huge", found.cpu_percent, 3,
                 fmt::format("{:.0f} requests a minute", found.requests_per_minute));
  report.at_most("Longest stall of the loop, huge, ms", found.longest_stall_ms, 100,
                 fmt::format("flushing 1 MiB to the disk {:.0f}", found.longest_flush_ms));
  report.at_most("The same once an incident has opened", found.stall_with_incident_ms, 100,
                 fmt::format("a scrape takes {:.0f}", found.scrape.median_ms));
}

void ordinary_resources(Report& report) {
  const auto found = footprint::measure(program, footprint::Ordinary{500}, Access::token, 30min);
  report.at_most("Peak resident MiB, 500 ordinary runners", found.peak_mib, 40, context_of(found));
  report.at_most("Resident at the end, over that half-way", found.final_mib / found.halfway_mib, 1.05);
}

void resources(Report& report) {
  const auto small = footprint::measure(program, scale::small, Access::token, 1min);
  report.at_most("Peak resident MiB, small", small.peak_mib, 20, context_of(small));
  const auto large = footprint::measure(program, scale::large, Access::token, 5min);
  report.at_most("Peak resident MiB, large", large.peak_mib, 30, context_of(large));
  report.at_most("CPU in % of a core, large", large.cpu_percent, 0.5,
                 fmt::format("{:.0f} requests a minute", large.requests_per_minute));
  report.at_most("Series, large", real(large.series), 2000);
  report.at_most("Scrape, median ms", large.scrape.median_ms, 10,
                 fmt::format("static file {:.2f}", large.static_file.median_ms));
  report.at_most("Scrape, 99th percentile ms", large.scrape.p99_ms, 25,
                 fmt::format("static file {:.2f}", large.static_file.p99_ms));
  report.at_most("Longest stall of the loop, ms", large.longest_stall_ms, 50,
                 fmt::format("flushing 1 MiB to the disk {:.0f}", large.longest_flush_ms));
  report.at_most("The same once an incident has opened", large.stall_with_incident_ms, 50);
  report.at_least("Webhooks accepted a second", std::round(large.webhooks.per_second), 2000,
                  fmt::format("a server that discards them {:.0f}", large.discarded_posts.per_second));
  const auto tenfold = footprint::measure(program, scale::tenfold, Access::without_a_limit, 3min);
  report.at_most("Tenfold: times the memory", tenfold.peak_mib / large.peak_mib, 11, context_of(tenfold));
  report.at_most("Tenfold: times the CPU", tenfold.cpu_percent / large.cpu_percent, 11,
                 fmt::format("{:.2f}%, {:.0f} requests a minute", tenfold.cpu_percent, tenfold.requests_per_minute));
}

// Grows the large fleet by halves until a waiting job or an offline runner is found late.
void capacity() {
  struct Way {
    const char* name;
    bool app;
    bool webhooks;
  };
  for (const Way& way : {Way{"token", false, false}, Way{"token and webhooks", false, true}, Way{"App", true, false}}) {
    for (int halves = 3;; ++halves) {
      const scale::Size size{"", 150 * halves, 850 * halves, 500 * halves, 25 * halves};
      const auto prepare = [&](test::Scenario& scenario) {
        if (way.app) scale::use_an_app(scenario);
      };
      const auto day = scale::play({.size = size, .length = 160min, .webhooks = way.webhooks, .prepare = prepare});
      fmt::print("{:<20}{:>6} runners{:>6} repositories{:>7} charged an hour{:>3} of {} faults late\n", way.name,
                 1000 * halves, size.repos, day.mean_once_warm, day.total(&scale::Day::Sort::late),
                 day.total(&scale::Day::Sort::injected));
      if (day.errors.empty()) continue;
      fmt::print("  first: {}\n", day.errors.front());
      break;
    }
  }
}

}  // namespace
}  // namespace runnerwatch

int main(int argc, char** argv) try {
  using namespace runnerwatch;
  setlinebuf(stdout);
  const std::string_view part = argc > 1 ? argv[1] : "";
  const auto seed = parse_number<std::uint64_t>(argc > 2 ? argv[2] : "1");
  Report report;
  if (part == "requests" && seed) {
    requests(report, *seed);
  } else if (part == "ordinary" && seed) {
    ordinary(report, *seed);
  } else if (part == "huge" && seed) {
    huge_requests(report, *seed);
  } else if (part == "huge-unhooked" && seed) {
    huge_without_webhooks(report, *seed);
  } else if (part == "huge-resources") {
    huge_resources(report);
  } else if (part == "ordinary-resources") {
    ordinary_resources(report);
  } else if (part == "resources") {
    resources(report);
  } else if (part == "capacity") {
    capacity();
  } else {
    fmt::print(stderr,
               "Usage: ./dev bench requests, ordinary, huge or huge-unhooked [SEED]; or resources, ordinary-resources, "
               "huge-resources or capacity\n");
    return 64;
  }
  return report.misses() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 70;
}
