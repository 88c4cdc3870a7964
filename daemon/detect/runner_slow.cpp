#include "detect/unwell.h"

namespace runnerwatch::detect::runner_slow {
namespace {

constexpr std::string_view kind = "runner_slow";
constexpr Duration longest_wait_for_the_past = 6h;

Clue clue_of(const compare::Faults& /*all*/, const compare::Fault& fault) {
  const bool times_out = 2 * fault.time_outs > fault.own.bad;
  return {.kind = times_out ? Clue::Kind::times_out : Clue::Kind::lags_its_peers,
          .count = times_out ? fault.time_outs : fault.own.bad,
          .total = fault.own.jobs,
          .others = fault.others,
          .length = fault.length,
          .usual = fault.usual_length,
          .pace = fault.pace};
}

std::vector<Finding> find(const fleet::Overview& overview, const OpenFindings& open) {
  auto findings = find_unwell_runners(overview, open, kind, {&compare::Faults::slow}, clue_of);
  // Each page that is filled in gives a runner another past, and one of those would make it look slow.
  const fleet::Fleet& fleet = overview.fleet;
  if (fleet.usual.is_being_learnt && overview.now < fleet.started + longest_wait_for_the_past)
    std::erase_if(findings, [&](const Finding& finding) { return !open.contains(finding.key); });
  return findings;
}

std::optional<Ending> end(const fleet::Overview& overview, const Finding& last) {
  return ending_of_unwell_runners(overview, last, {&compare::Faults::slow});
}

}  // namespace

Detector detector() {
  return {.kind = kind,
          .needs = needs_runners_and_jobs,
          .find = find,
          .end = end,
          .reminders = Reminders::weekly,
          .takes_the_blame = true};
}

}  // namespace runnerwatch::detect::runner_slow
