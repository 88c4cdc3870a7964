#include "text/headlines.h"

#include <cmath>

#include "base/json_fields.h"
#include "base/text.h"

namespace runnerwatch::text {
namespace {

namespace json = boost::json;
using Sentences = std::vector<std::string>;

double figure(const json::value& row, std::string_view key) { return row.at(key).to_number<double>(); }

std::string counted(const json::value& row, std::string_view key, std::string_view noun) {
  return count_of(number_at(row, key), noun);
}

std::string on_use(const json::object& report) {
  const json::value& totals = report.at("totals");
  const json::value& before = report.at("before");
  std::string text =
      fmt::format("Use: {} and {:.1f} runner-hours", counted(totals, "jobs", "job"), figure(totals, "runner_hours"));
  if (before.at("is_comparable") == true)
    text += fmt::format(", after {} and {:.1f} in the period before", number_at(before, "jobs"),
                        figure(before, "runner_hours"));
  if (totals.at("cost").is_null()) return text + ". None ran in a pool that has a price.";
  return text + fmt::format(". At the pools' hourly prices, they cost {:.2f}{}.", figure(totals, "cost"),
                            figure(totals, "unpriced_hours") > 0 ? ", leaving out the pools that have no price" : "");
}

std::string on_availability(const json::array& pools, Duration watched_for) {
  std::vector<const json::value*> known;
  for (const json::value& pool : pools) {
    if (!pool.at("availability").is_null()) known.push_back(&pool);
  }
  if (known.empty() || watched_for < 1min) return "Availability: not known yet.";
  std::ranges::stable_sort(known, {}, [](const json::value* pool) { return figure(*pool, "availability"); });
  Sentences lowest;
  for (const json::value* pool : known) {
    if (lowest.size() < 3 && figure(*pool, "availability") < 1)
      lowest.push_back(percentage(*pool, "availability") + " in " + text_at(*pool, "title"));
  }
  if (lowest.empty()) return "Availability: 100% in every pool, while it was watched.";
  return fmt::format("Availability: {}{}.", name_some(lowest),
                     known.size() > lowest.size() ? ", the lowest of " + count_of(known.size(), "pool") : "");
}

std::string on_waits(const json::object& report) {
  const json::value& totals = report.at("totals");
  if (totals.at("started_in_time").is_null()) return "";
  return fmt::format("Waits{}: {} of jobs started in time. Half waited up to {}, and 95% up to {}.",
                     report.at("waits_are_estimated") == true ? ", estimated" : "",
                     percentage(totals, "started_in_time"), describe(number_at(totals, "median_wait_seconds") * 1s),
                     describe(number_at(totals, "p95_wait_seconds") * 1s));
}

std::string on_losses(const json::object& report) {
  const json::value& totals = report.at("totals");
  const json::value& reruns = report.at("reruns");
  std::string text = fmt::format("Lost to the infrastructure: {} and {:.1f} runner-hours",
                                 counted(totals, "lost_jobs", "job"), figure(totals, "lost_runner_hours"));
  if (totals.at("unjudged_jobs") != 0)
    text += fmt::format(", leaving out {} whose cause wasn't read", counted(totals, "unjudged_jobs", "job"));
  if (reruns.at("jobs") == 0) return text + ".";
  const std::int64_t undecided = number_at(reruns, "undecided");
  return text +
         fmt::format(". Won back: {} of the {} re-run{}.", number_at(reruns, "passed"), number_at(reruns, "jobs"),
                     undecided == 0
                         ? ""
                         : fmt::format(", of which {} not been seen to end", count_of(undecided, "has", "have")));
}

std::string listed(std::string_view heading, const json::value& rows, std::string (*word)(const json::value&)) {
  const Sentences each = list_of(rows.as_array(), word);
  return each.empty() ? "" : fmt::format("{}: {}.", heading, name_some(each, 3));
}

std::string a_failing_runner(const json::value& runner) {
  return fmt::format("{} ({} of {}, against {} in its pool)", text_at(runner, "name"), number_at(runner, "failed"),
                     counted(runner, "jobs", "job"), percentage(runner, "share_in_pool"));
}

std::string an_old_version(const json::value& old) {
  return fmt::format(
      "{} on {}{}", counted(old, "runners", "runner"), text_at(old, "version"),
      old.at("deadline").is_null() ? "" : " (cut off on " + text_at(old, "deadline").substr(0, 10) + ")");
}

std::string on_buying(const json::array& pools, const json::array& undersized) {
  Sentences advice;
  std::size_t unsized = 0;
  for (const json::value& pool : pools) {
    const json::value& sizing = pool.at("sizing");
    const auto advise = [&](const json::value& row) {
      advice.push_back(fmt::format("for {}, {}", text_at(pool, "title"), text_at(row, "advice")));
    };
    const auto* known = std::ranges::find_if(undersized, [&](const json::value& row) {
      return row.at("scope") == pool.at("scope") && row.at("name") == pool.at("name");
    });
    if (!sizing.at("to_add").is_null()) {
      if (number_at(sizing, "to_add") > 0 && sizing.at("pools").at(0) == pool.at("name")) advise(sizing);
    } else if (known != undersized.end()) {
      advise(*known);
    } else if (pool.at("jobs") != 0) {
      ++unsized;
    }
  }
  const std::string rest = unsized == 0 ? ""
                                        : fmt::format(" {} not sized here; runnerwatch report says more.",
                                                      count_of(unsized, "pool is", "pools are"));
  return (advice.empty() ? "To buy: nothing that is known." : fmt::format("To buy: {}.", join(advice, "; "))) + rest;
}

std::string on_the_period(const json::object& report) {
  const json::array& gaps = report.at("gaps").as_array();
  const auto has = [&](const char* key, bool value) {
    return std::ranges::any_of(gaps, [&](const json::value& gap) { return gap.at(key) == value; });
  };
  std::string text =
      fmt::format("From {} to {}.", readable_time(time_at(report, "from")), readable_time(time_at(report, "to")));
  if (has("watched", false))
    text +=
        fmt::format(" Runners were watched for only {} of that.", describe(number_at(report, "observed_seconds") * 1s));
  if (has("being_filled", true)) return text + " Its jobs are still being filled in, so the figures are too low.";
  const bool lacks_jobs = report.at("stored") == false || has("lacks_jobs", true);
  return lacks_jobs ? text + " Some jobs may be missing; runnerwatch report says which." : text;
}

json::array worse_than_their_pools(json::array runners) {
  const auto rest = std::ranges::remove_if(
      runners, [](const json::value& runner) { return figure(runner, "share") <= figure(runner, "share_in_pool"); });
  runners.erase(rest.begin(), rest.end());
  return runners;
}

}  // namespace

Sentences headlines(const json::object& report) {
  const json::array& pools = report.at("pools").as_array();
  Sentences all{on_the_period(report),
                on_availability(pools, number_at(report, "observed_seconds") * 1s),
                on_waits(report),
                on_use(report),
                on_losses(report),
                listed("Failing more than their pools", worse_than_their_pools(report.at("failing_runners").as_array()),
                       a_failing_runner),
                listed("Outdated", report.at("outdated"), an_old_version),
                on_buying(pools, report.at("undersized").as_array())};
  std::erase(all, "");
  return list_of(all, [](const std::string& sentence) { return printable(sentence); });
}

std::string percentage(const json::value& row, std::string_view key) {
  return fmt::format("{:g}%", std::floor(1000 * figure(row, key) + 1e-6) / 10);
}

}  // namespace runnerwatch::text
