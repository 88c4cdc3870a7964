#include "fleet/facts/run_labels.h"

#include <cstdlib>

#include "base/collections.h"
#include "base/text.h"
#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

constexpr std::string_view digits = "0123456789";
// A new server's run 2022 must not be found in windows-2022.
constexpr std::size_t fewest_digits = 5;

// With * for each whole number that `is_run(number, label with * for it)` accepts.
template <typename IsRun>
Labels starred(const Labels& labels, IsRun is_run) {
  if (std::ranges::none_of(labels.names(), may_hold_a_run_id)) return labels;
  std::vector<std::string> names = labels.names();
  for (std::string& name : names) {
    for (std::size_t at = name.find_first_of(digits); at != std::string::npos; at = name.find_first_of(digits, at)) {
      const std::string number = name.substr(at, name.find_first_not_of(digits, at) - at);
      const auto id = number.size() < fewest_digits ? std::nullopt : parse_number<Id>(number);
      const std::string pattern = std::string(name).replace(at, number.size(), "*");
      const bool is_its_run = id && is_run(*id, pattern);
      if (is_its_run) name = pattern;
      at += is_its_run ? 1 : number.size();
    }
  }
  return Labels(std::move(names));
}

}  // namespace

Labels without_own_run(Fleet& fleet, const Run& run, const JobReport& job, Time at) {
  Org& org = fleet.orgs.at(fleet.repos.at(run.repo).org_list);
  const Labels asked = starred(job.labels, [&](Id number, const std::string& pattern) {
    if (number != run.id) return false;
    RunLabel& known = org.run_labels[pattern];
    known = {std::max(known.run, run.id), std::max(known.last_seen, at)};
    return true;
  });
  if (names_a_scale_set(job.runner_name)) org.one_off_labels.note_lasting(asked);
  org.one_off_labels.note_use(asked, run.id, at);
  if (job.completed && job.started) org.one_off_labels.note_end(asked, job.runner_name);
  return org.one_off_labels.starred(asked);
}

void note_labels_of_runner(Fleet& fleet, const std::string& scope, const Runner& runner, const Job& job) {
  OneOffLabels& known = fleet.orgs.at(owner_of(scope)).one_off_labels;
  const Labels labels =
      starred(runner.labels, [&](Id number, const std::string& /*pattern*/) { return number == job.run; });
  known.note_use(labels, job.run, job.seen_at);
  known.note_end(labels, runner.name);
}

OfferedLabels without_run(const Fleet& fleet, const std::string& scope, const Labels& offered) {
  OfferedLabels result;
  result.labels = starred(offered, [&](Id number, const std::string& pattern) {
    const bool is_a_run = fleet.runs.contains(number) || std::ranges::any_of(fleet.orgs, [&](const auto& org) {
                            // Ids grow slowly, which tells one from an account's number in a label of the same form.
                            const RunLabel* known = find_in(org.second.run_labels, pattern);
                            return known && std::abs(number - known->run) < known->run / 10;
                          });
    if (is_a_run) result.run = number;
    return is_a_run;
  });
  const OneOffLabels& one_off = fleet.orgs.at(owner_of(scope)).one_off_labels;
  if (!one_off.has_any()) return result;
  Labels labels = one_off.starred(result.labels);
  if (result.run == 0 && labels != result.labels) result.run = one_off.run_of(result.labels.without(labels));
  result.labels = std::move(labels);
  return result;
}

bool may_hold_a_run_id(std::string_view text) {
  const auto is_digit = [](char letter, int /*unused*/) { return letter >= '0' && letter <= '9'; };
  return !std::ranges::search_n(text, fewest_digits, 0, is_digit).empty();
}

bool asks_for_own_run(const Job& job) {
  return std::ranges::any_of(job.labels.names(), [](const std::string& label) { return contains(label, "*"); });
}

bool is_made_for_another_run(const Runner& runner, const Job& job) {
  return runner.made_for_run != 0 && runner.made_for_run != job.run && asks_for_own_run(job);
}

}  // namespace runnerwatch::fleet
