#include "judge/verdict.h"

namespace runnerwatch::judge {
namespace {

using State = Reading::State;
using Weight = Reading::Weight;

bool is_a_script(const Evidence& evidence) {
  return evidence.clues.annotations.shows_an_exit || evidence.clues.log.shows_an_exit;
}

// Null if neither the annotations nor the log decide.
const Reading* deciding_reading(const Evidence& evidence) {
  const Clues& clues = evidence.clues;
  const Reading& best = clues.log.outweighs(clues.annotations) ? clues.log : clues.annotations;
  if (best.weight == Weight::nothing) return nullptr;
  if (best.weight == Weight::operators) return &best;
  // A cancelled step ends in all sorts of errors.
  if (evidence.was_cancelled() && best.weight == Weight::hint && best.cause != "killed") return nullptr;
  const Cause* cause = built_in(best.cause);
  if (!cause) return nullptr;
  const bool is_the_fleets = cause->blame == Blame::infrastructure || cause->blame == Blame::none;
  const bool hung_in_set_up = evidence.stage() == setup && best.cause == "timed_out";
  return (evidence.stage() == hook && !is_the_fleets) || hung_in_set_up ? nullptr : &best;
}

// The workflow's own step failed, and no fault is known.
std::string_view cause_in_own_step(const Evidence& evidence) {
  if (fetches_or_stores(evidence.step) && !is_a_script(evidence)) return "action_failed";
  if (evidence.shows_an_own_error()) return "job_failed";
  const Clues& clues = evidence.clues;
  if (clues.log.cause == "unknown") return "unknown";
  return (clues.log.is_known() ? clues.log : clues.annotations).cause == "unknown_error" ? "unknown_error"
                                                                                         : "job_failed";
}

std::string_view cause_of_cancellation(const Evidence& evidence) {
  const Reading& annotations = evidence.clues.annotations;
  if (!annotations.is_known()) return "unknown";
  const bool run_went_on = !evidence.conclusion_of_run.empty() && evidence.conclusion_of_run != "cancelled";
  return run_went_on && annotations.cause == "interrupted" ? "cancelled_unasked" : "cancelled";
}

// Where no wording is known.
std::string_view cause_by_step(const Evidence& evidence) {
  if (evidence.conclusion == "timed_out" || evidence.clues.annotations.cause == "timed_out") {
    if (evidence.stage() == setup) return "setup_failed";
    return evidence.stage() == hook ? "hook_failed" : "timed_out";
  }
  if (evidence.was_cancelled()) return cause_of_cancellation(evidence);
  const Reading& log = evidence.clues.log;
  const bool was_looked_into = evidence.clues.annotations.is_known() || log.shows_an_end || log.own_error != 0;
  switch (evidence.stage()) {
    case hook: return "hook_failed";
    case setup: return was_looked_into ? "setup_failed" : "unknown";
    case containers: return "containers_failed";
    case checkout: return "checkout_failed";
    case cleanup: return "cleanup_failed";
    case own_step: return was_looked_into ? cause_in_own_step(evidence) : "unknown";
    case no_step: break;
  }
  return "unknown";
}

}  // namespace

Stage Evidence::stage() const {
  const Stage named = stage_of(step);
  return is_a_script(*this) && (named == checkout || named == no_step) ? own_step : named;
}

Verdict judge(Evidence evidence, const OperatorRules& own_rules) {
  const Reading* deciding = deciding_reading(evidence);
  Verdict verdict;
  const auto conclude = [&](std::string_view cause) {
    verdict.cause = cause;
    verdict.blame = blame_of_cause(cause, evidence.waited_unusually_long, own_rules);
  };
  conclude(deciding ? std::string_view(deciding->cause) : cause_by_step(evidence));
  if (deciding) {
    verdict.basis = deciding == &evidence.clues.log ? Verdict::Basis::log : Verdict::Basis::annotations;
    verdict.is_sure = deciding->weight <= Weight::sign && deciding->state == State::read;
  } else {
    verdict.is_sure =
        verdict.cause == "hook_failed" || verdict.cause == "cancelled" ||
        (verdict.cause == "job_failed" && evidence.shows_an_own_error() && evidence.clues.log.state == State::read);
  }
  // An operator's rule has the last word.
  const bool is_final = deciding && deciding->weight == Weight::operators;
  if (is_final || verdict.blame == Blame::none) evidence.covered_by = "";
  if (is_final) evidence.passed_in_attempt = 0;
  if (!evidence.covered_by.empty()) {
    if (verdict.blame != Blame::infrastructure) conclude(evidence.covered_by);
    verdict.is_sure = true;
  }
  const bool is_open_to_comparison = !is_final && (verdict.blame == Blame::job || verdict.cause == "unknown_error");
  if (!is_open_to_comparison) {
    evidence.elsewhere = {};
  } else if (evidence.passed_in_attempt != 0) {
    evidence.elsewhere = {};
    conclude("passed_on_rerun");
  } else if (evidence.elsewhere.base >= Elsewhere::Base::fails_in_that_step) {
    conclude("fails_on_base");
    verdict.is_sure = evidence.elsewhere.base == Elsewhere::Base::fails_with_that_error;
  } else if (evidence.elsewhere.is_flaky()) {
    verdict.is_sure = false;
  } else if (evidence.elsewhere.is_green && evidence.elsewhere.runner_is_sound) {
    verdict.is_sure = verdict.is_sure || evidence.clues.log.state == State::read;
  }
  if (verdict.blame == Blame::unknown) verdict.is_sure = false;
  verdict.evidence = std::move(evidence);
  return verdict;
}

}  // namespace runnerwatch::judge
