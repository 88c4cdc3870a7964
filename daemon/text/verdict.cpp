#include <fmt/format.h>

#include "base/secrets.h"
#include "text/explanation.h"
#include "text/finding.h"
#include "text/phrases.h"

namespace runnerwatch::text {
namespace {

using judge::Evidence;
using judge::Reading;
using State = Reading::State;
using Weight = Reading::Weight;

constexpr std::size_t longest_quote = 200;

std::string reason_of_step(const Evidence& evidence) {
  if (evidence.was_cancelled() && evidence.step.empty())
    return evidence.started ? "It was cancelled while it ran." : "It never started.";
  if (!evidence.started && evidence.step.empty()) return "It never started.";
  if (evidence.step.empty()) return "None of its steps is marked as failed.";
  const judge::Stage stage = evidence.stage();
  std::string_view whose = "the runner's own step";
  if (stage == judge::own_step) whose = "a step of the workflow";
  if (stage == judge::hook) whose = "the runner's hook";
  if (stage == judge::checkout) whose = "the checkout";
  if (stage == judge::cleanup) whose = "part of the clean-up";
  return fmt::format("It {} in \"{}\", {}.", evidence.was_cancelled() ? "was stopped" : "failed",
                     shorten(evidence.step, 100), whose);
}

std::string quoted(const Reading& reading) {
  return reading.quote.empty() ? "." : fmt::format(": \"{}\"", excerpt_without_secrets(reading.quote, longest_quote));
}

std::string reason_of_reading(const Evidence& evidence, const Reading& reading, const judge::Cause& cause) {
  std::string_view source = "An annotation";
  if (&reading == &evidence.clues.log)
    source = reading.state == State::borrowed ? "The log of a like failure" : "The end of the step's log";
  if (reading.weight == Weight::operators)
    return fmt::format("{} matches the operator's cause {}{}", source, cause.name, quoted(reading));
  return fmt::format("{} {} that {}{}", source, reading.weight == Weight::sign ? "shows" : "suggests", cause.meaning,
                     quoted(reading));
}

// What speaks for or against the change, in a step of its own.
std::string reason_of_error(const Evidence& evidence) {
  const Reading& annotations = evidence.clues.annotations;
  const Reading& log = evidence.clues.log;
  if (log.own_error != 0 && log.state == State::borrowed) return "The logs of like failures end in errors of the code.";
  if (log.own_error != 0) return "The step's log ends in an error of the code" + quoted(log);
  if (annotations.own_error != 0) return "An annotation shows an error of the code" + quoted(annotations);
  const Reading& best = log.is_known() ? log : annotations;
  if (best.cause == "job_failed") return "It seems to ask for what is missing or not allowed" + quoted(best);
  if (best.cause == "unknown_error")
    return "There is only an exit code or an unknown error, and no failed test or compiler's error" + quoted(best);
  return log.state == State::borrowed ? "" : "There is only an exit code to go by.";
}

void add_what_was_looked_at(std::vector<std::string>& reasons, const Evidence& evidence) {
  const Reading& annotations = evidence.clues.annotations;
  const Reading& log = evidence.clues.log;
  if (annotations.cause == "timed_out") {
    reasons.emplace_back("It ran out of time there.");
    return;
  }
  if (evidence.was_cancelled() || !(annotations.is_known() || log.is_known())) return;
  if (!annotations.is_known() && !log.shows_an_end && log.own_error == 0) {
    reasons.emplace_back("Its log breaks off with no error, as that of a lost runner does.");
    return;
  }
  if (std::string error = reason_of_error(evidence); evidence.stage() == judge::own_step && !error.empty())
    reasons.push_back(std::move(error));
  std::string_view sources = "its annotations";
  if (log.state == State::read) sources = annotations.is_known() ? "its annotations or its log's end" : "its log's end";
  if (log.state == State::borrowed)
    sources = annotations.is_known() ? "its annotations or the logs of like failures" : "the logs of like failures";
  if (evidence.covered_by.empty() && evidence.elsewhere.base < judge::Elsewhere::Base::fails_in_that_step)
    reasons.push_back(fmt::format("Nothing in {} points elsewhere.", sources));
}

void add_what_is_unread(std::vector<std::string>& reasons, const Evidence& evidence, const Reading* deciding) {
  if (deciding && deciding->weight <= Weight::sign) return;
  const Reading& annotations = evidence.clues.annotations;
  const Reading& log = evidence.clues.log;
  if (!annotations.is_known())
    reasons.emplace_back(annotations.state == State::missing ? "Its annotations couldn't be read."
                                                             : "Its annotations weren't read.");
  if (evidence.started && !evidence.was_cancelled() && !log.is_known())
    reasons.emplace_back(log.state == State::missing ? "The end of the step's log couldn't be read."
                                                     : "Its log wasn't read.");
}

void add_what_other_jobs_show(std::vector<std::string>& reasons, const judge::Verdict& verdict) {
  using enum judge::Elsewhere::Base;
  const Evidence& evidence = verdict.evidence;
  const judge::Elsewhere& elsewhere = evidence.elsewhere;
  const auto say = [&](bool is_so, std::string sentence) {
    if (is_so) reasons.push_back(std::move(sentence));
  };
  say(evidence.covered_by == "pool_failing", "Jobs of other changes were failing in its pool at the time.");
  say(evidence.covered_by == "runner_failing", verdict.cause == "disk_full"
                                                   ? "Its runner had a full disk."
                                                   : "Its runner was failing far more jobs than others do.");
  say(evidence.covered_by == "runner_slow", "Its runner was far slower than its peers, which pass that job in time.");
  const std::string base = "On the branch that the change is for, the same job last ";
  say(elsewhere.base == passes, base + "passed.");
  say(elsewhere.base == fails_otherwise, base + "failed too, but in another way.");
  say(elsewhere.base == fails_in_that_step, base + "failed in the same step; the two errors couldn't be compared.");
  say(elsewhere.base == fails_with_that_error, base + "failed in the same step, with the same error.");
  say(elsewhere.is_flaky(),
      fmt::format("The job is flaky: {} of its last {} runs on branches failed between two passes.", elsewhere.flakes,
                  elsewhere.runs_on_branches));
  say(elsewhere.is_green && elsewhere.runner_is_sound && !elsewhere.is_flaky(),
      "It passes for other changes, and its runner has passed a job since.");
}

std::vector<std::string> reasons_for(const judge::Verdict& verdict, const judge::OperatorRules& causes) {
  const Evidence& evidence = verdict.evidence;
  const Reading* deciding =
      verdict.basis == judge::Verdict::Basis::log ? &evidence.clues.log : &evidence.clues.annotations;
  if (verdict.basis == judge::Verdict::Basis::step) deciding = nullptr;
  std::vector<std::string> reasons;
  // GitHub marks a lost runner's step as failed, or none.
  if (!deciding || (!deciding->shows_a_loss && !evidence.step.empty())) reasons.push_back(reason_of_step(evidence));
  if (deciding) reasons.push_back(reason_of_reading(evidence, *deciding, judge::cause_named(deciding->cause, causes)));
  if (!deciding) add_what_was_looked_at(reasons, evidence);
  add_what_is_unread(reasons, evidence, deciding);
  add_what_other_jobs_show(reasons, verdict);
  if (evidence.passed_in_attempt != 0)
    reasons.push_back(fmt::format("The same job passed on the same commit in attempt {}.", evidence.passed_in_attempt));
  return reasons;
}

// Of a job that has not ended, and isn't known to wait for a runner of ours.
std::string state_of(const detect::ExplainedJob& explained) {
  const std::string& cause = explained.verdict.cause;
  if (cause == "hosted") return "it waits for a runner that isn't yours";
  if (cause == "ghost") return "GitHub lists it as unfinished, but never will finish it";
  if (cause == "runner_offline") return "it is running, but its runner is listed as offline";
  if (cause == "unknown") return "it waits, and its runners weren't read";
  if (explained.job->status != fleet::JobStatus::held)
    return "other legs of its matrix run while there is room for it, so max-parallel probably holds it back";
  return explained.hold ? "it is " + hold_in_words(*explained.hold) : "it waits for an approval or for another run";
}

}  // namespace

WordedVerdict word_verdict(const detect::ExplainedJob& explained, const judge::OperatorRules& causes) {
  if (const auto& wait = explained.wait)
    return {in_words(wait->reason), in_words(wait->clues), advice_on(wait->reason, wait->machines())};
  if (explained.job->status != fleet::JobStatus::completed)
    return {state_of(explained), {capitalised(state_of(explained)) + "."}};
  const judge::Cause cause = judge::cause_named(explained.verdict.cause, causes);
  WordedVerdict worded{std::string(cause.meaning), reasons_for(explained.verdict, causes),
                       cause.advice.empty() ? "" : fmt::format("{}.", cause.advice)};
  if (const auto waited = explained.waited_in_vain) {
    worded.reason = fmt::format("it waited {} without starting, then {}", describe(*waited), worded.reason);
    worded.evidence.push_back(fmt::format("It had waited {} for a runner.", describe(*waited)));
  }
  if (const fleet::HostEvidence* shown = explained.machine) {
    worded.evidence.push_back(
        fmt::format("The cause on its runner's machine: {}. {}", name_of(shown->cause), in_words(shown->sign)));
    worded.advice = fmt::format("{} Then re-run the job.", remedy_for(shown->cause));
  }
  return worded;
}

}  // namespace runnerwatch::text
