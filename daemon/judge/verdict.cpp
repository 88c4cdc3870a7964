#include "judge/verdict.h"

#include <fmt/format.h>

#include "base/secrets.h"
#include "base/text.h"

namespace runnerwatch::judge {
namespace {

using State = Reading::State;
using Weight = Reading::Weight;

constexpr std::size_t longest_quote = 200;

bool was_cancelled(const Evidence& evidence) {
  return evidence.conclusion == "cancelled" || evidence.conclusion == "stale";
}

bool is_a_script(const Evidence& evidence) {
  return evidence.clues.annotations.shows_an_exit || evidence.clues.log.shows_an_exit;
}

// A script is the workflow's own step, whatever it is called.
Stage stage_in(const Evidence& evidence) {
  const Stage stage = stage_of(evidence.step);
  return is_a_script(evidence) && (stage == checkout || stage == no_step) ? own_step : stage;
}

// Null if neither the annotations nor the log decide.
const Reading* deciding_reading(const Evidence& evidence) {
  const Clues& clues = evidence.clues;
  const Reading& best = clues.log.outweighs(clues.annotations) ? clues.log : clues.annotations;
  if (best.weight == Weight::nothing) return nullptr;
  if (best.weight == Weight::operators) return &best;
  // A cancelled step ends in all sorts of errors.
  if (was_cancelled(evidence) && best.weight == Weight::hint && best.cause != "killed") return nullptr;
  const Cause* cause = built_in(best.cause);
  if (!cause) return nullptr;
  const bool is_the_fleets = cause->blame == Blame::infrastructure || cause->blame == Blame::none;
  return stage_in(evidence) == hook && !is_the_fleets ? nullptr : &best;
}

std::string_view cause_of_cancellation(const Evidence& evidence) {
  const Reading& annotations = evidence.clues.annotations;
  if (!annotations.is_known()) return "unknown";
  const bool run_went_on = !evidence.conclusion_of_run.empty() && evidence.conclusion_of_run != "cancelled";
  return run_went_on && annotations.cause == "interrupted" ? "cancelled_unasked" : "cancelled";
}

// Where no wording is known.
std::string_view cause_by_step(const Evidence& evidence) {
  if (evidence.conclusion == "timed_out") return "timed_out";
  if (was_cancelled(evidence)) return cause_of_cancellation(evidence);
  const Reading& log = evidence.clues.log;
  const bool was_looked_into = evidence.clues.annotations.is_known() || log.shows_an_end || log.own_error != 0;
  switch (stage_in(evidence)) {
    case hook: return "hook_failed";
    case setup: return was_looked_into ? "setup_failed" : "unknown";
    case containers: return "containers_failed";
    case checkout: return "checkout_failed";
    case cleanup: return "cleanup_failed";
    case own_step:
      if (!was_looked_into) break;
      return fetches_or_stores(evidence.step) && !is_a_script(evidence) ? "action_failed" : "job_failed";
    case no_step: break;
  }
  return "unknown";
}

std::string reason_of_step(const Evidence& evidence) {
  if (was_cancelled(evidence)) return evidence.started ? "It was cancelled while it ran." : "It never started.";
  if (!evidence.started && evidence.step.empty()) return "It never started.";
  if (evidence.step.empty()) return "None of its steps is marked as failed.";
  const Stage stage = stage_in(evidence);
  std::string_view whose = "the runner's own step";
  if (stage == own_step) whose = "a step of the workflow";
  if (stage == hook) whose = "the runner's hook";
  if (stage == checkout) whose = "the checkout";
  if (stage == cleanup) whose = "part of the clean-up";
  return fmt::format("It failed in \"{}\", {}.", shorten(evidence.step, 100), whose);
}

std::string quoted(const Reading& reading) {
  return reading.quote.empty() ? "." : fmt::format(": \"{}\"", excerpt_without_secrets(reading.quote, longest_quote));
}

std::string reason_of_reading(const Evidence& evidence, const Reading& reading, const Cause& cause) {
  std::string_view source = "An annotation";
  if (&reading == &evidence.clues.log)
    source = reading.state == State::borrowed ? "The log of a like failure" : "The end of the step's log";
  if (reading.weight == Weight::operators)
    return fmt::format("{} matches the operator's cause {}{}", source, cause.name, quoted(reading));
  return fmt::format("{} {} that {}{}", source, reading.weight == Weight::sign ? "shows" : "suggests", cause.meaning,
                     quoted(reading));
}

void add_what_was_looked_at(Verdict& verdict, const Evidence& evidence) {
  const Reading& annotations = evidence.clues.annotations;
  const Reading& log = evidence.clues.log;
  if (was_cancelled(evidence) || !(annotations.is_known() || log.is_known())) return;
  if (log.own_error != 0 && log.state == State::read)
    verdict.reasons.push_back("The step's log ends in an error of the code" + quoted(log));
  if (!annotations.is_known() && !log.shows_an_end) {
    verdict.reasons.emplace_back("Its log breaks off with no error, as that of a lost runner does.");
    return;
  }
  std::string_view sources = "its annotations";
  if (log.state == State::read) sources = annotations.is_known() ? "its annotations or its log's end" : "its log's end";
  if (log.state == State::borrowed)
    sources = annotations.is_known() ? "its annotations or the logs of like failures" : "the logs of like failures";
  verdict.reasons.push_back(fmt::format("Nothing in {} points elsewhere.", sources));
}

void add_what_is_unread(Verdict& verdict, const Evidence& evidence, const Reading* deciding) {
  if (deciding && deciding->weight <= Weight::sign) return;
  const Reading& annotations = evidence.clues.annotations;
  const Reading& log = evidence.clues.log;
  if (!annotations.is_known())
    verdict.reasons.emplace_back(annotations.state == State::missing ? "Its annotations couldn't be read."
                                                                     : "Its annotations weren't read.");
  if (evidence.started && !was_cancelled(evidence) && !log.is_known())
    verdict.reasons.emplace_back(log.state == State::missing ? "The end of the step's log couldn't be read."
                                                             : "Its log wasn't read.");
}

void give_cause(Verdict& verdict, const Cause& cause) {
  verdict.cause = cause.name;
  verdict.blame = cause.blame;
  verdict.meaning = cause.meaning;
  verdict.advice = cause.advice;
}

void weigh_other_jobs(Verdict& verdict, const Evidence& evidence) {
  if (!evidence.covered_by.empty() && verdict.blame != Blame::none) {
    verdict.reasons.emplace_back(evidence.covered_by == "pool_failing"
                                     ? "Jobs of other changes were failing in its pool at the time."
                                     : "Its runner was failing jobs at the time, or had a full disk.");
    if (verdict.blame != Blame::infrastructure) give_cause(verdict, *built_in(evidence.covered_by));
    verdict.is_sure = true;
  }
  if (evidence.passed_in_attempt == 0) return;
  verdict.reasons.push_back(
      fmt::format("The same job passed on the same commit in attempt {}.", evidence.passed_in_attempt));
  if (verdict.blame == Blame::job) give_cause(verdict, *built_in("passed_on_rerun"));
}

}  // namespace

Verdict judge(const Evidence& evidence, const OperatorRules& own_rules) {
  const Reading* deciding = deciding_reading(evidence);
  const Cause cause = cause_named(deciding ? std::string_view(deciding->cause) : cause_by_step(evidence), own_rules);
  Verdict verdict;
  give_cause(verdict, cause);
  // GitHub marks a lost runner's step as failed, or none.
  if (!deciding || (!deciding->shows_a_loss && !evidence.step.empty()))
    verdict.reasons.push_back(reason_of_step(evidence));
  if (deciding) {
    verdict.reasons.push_back(reason_of_reading(evidence, *deciding, cause));
    verdict.is_sure = deciding->weight <= Weight::sign && deciding->state == State::read;
  } else {
    add_what_was_looked_at(verdict, evidence);
    verdict.is_sure = cause.name == "hook_failed" || cause.name == "cancelled" ||
                      (cause.name == "job_failed" && evidence.clues.log.state == State::read);
  }
  add_what_is_unread(verdict, evidence, deciding);
  if (!deciding || deciding->weight != Weight::operators) weigh_other_jobs(verdict, evidence);
  if (verdict.blame == Blame::unknown) verdict.is_sure = false;
  return verdict;
}

}  // namespace runnerwatch::judge
