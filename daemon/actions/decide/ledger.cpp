#include "actions/decide/ledger.h"

#include <ranges>

#include <spdlog/spdlog.h>

#include "base/json_line.h"
#include "base/text.h"

namespace runnerwatch::actions {

boost::json::object to_json(const Action& action) {
  return {{"id", std::to_string(action.id)},
          {"at", iso_time(action.at)},
          {"action", name_of(action.kind)},
          {"target", action.target},
          {"by", action.by},
          {"reason", action.reason},
          {"outcome", name_of(action.outcome)},
          {"detail", action.detail},
          {"is_over", action.is_over},
          {"story", text_or_null(action.story)}};
}

Action& Ledger::add(Action action, Time now) {
  if (actions.size() >= most_actions && actions.begin()->second.is_over) actions.erase(actions.begin());
  const std::int64_t id = action.id = actions.empty() ? 1 : actions.rbegin()->first + 1;
  action.at = now;
  has_changed = true;
  return actions[id] = std::move(action);
}

void Ledger::finish(Action& action, Outcome outcome, std::string detail) {
  action.outcome = outcome;
  action.detail = std::move(detail);
  action.is_over = has_changed = true;
  if (outcome != Outcome::done) action.undecided_jobs.clear();
  ++counts[{action.kind, outcome}];
  spdlog::log(outcome == Outcome::failed || outcome == Outcome::unknown ? spdlog::level::warn : spdlog::level::info,
              "action {}, {} {} by {}: {}. {}", action.id, name_of(action.kind), action.target, action.by,
              name_of(outcome), action.detail);
}

const Action* Ledger::latest(Kind kind, const std::string& target) const {
  for (const auto& [_, action] : actions | std::views::reverse) {
    if (action.kind == kind && action.target == target) return &action;
  }
  return nullptr;
}

std::string standing_failure(const Ledger& ledger, Time now) {
  std::vector<Kind> succeeded;
  for (const auto& [_, action] : ledger.actions | std::views::reverse) {
    if (action.at < now - one_day) break;
    if (holds(succeeded, action.kind)) continue;
    if (action.outcome == Outcome::failed)
      return fmt::format("{} {}: {}", name_of(action.kind), action.target, action.detail);
    if (action.outcome == Outcome::done) succeeded.push_back(action.kind);
  }
  return "";
}

boost::json::object reruns_since(const Ledger& ledger, Time from) {
  std::size_t jobs = 0;
  std::size_t passed = 0;
  std::size_t undecided = 0;
  for (const auto& [_, action] : ledger.actions) {
    if (action.kind != Kind::rerun || action.outcome != Outcome::done || action.at < from) continue;
    jobs += action.jobs;
    passed += action.passed;
    undecided += action.undecided_jobs.size();
  }
  const bool is_cut_short =
      !ledger.actions.empty() && ledger.actions.begin()->first > 1 && ledger.actions.begin()->second.at > from;
  return {{"jobs", jobs},
          {"passed", passed},
          {"undecided", undecided},
          {"only_since", text_or_null(is_cut_short ? iso_time(ledger.actions.begin()->second.at) : "")}};
}

}  // namespace runnerwatch::actions
