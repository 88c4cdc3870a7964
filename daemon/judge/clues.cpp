#include "judge/clues.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/collections.h"
#include "base/text.h"
#include "judge/ending.h"
#include "judge/last_words.h"
#include "judge/rules.h"

namespace runnerwatch::judge {
namespace {

using Weight = Reading::Weight;

// GitHub keeps 50 errors and warnings of a job. Its own word counts beyond them too.
constexpr std::size_t most_lines_of_annotations = 150;
constexpr int lines_of_an_annotation = 10;

// Finds the strongest rule that any of the lines match.
class Matcher {
 public:
  Matcher(const std::vector<Said>& lines, Stage stage) : lines_(lines), stage_(stage) {}

  Reading strongest() const {
    Reading best{.state = Reading::State::read};
    for (const Rule& rule : rules()) {
      if ((rule.stages & stage_) == 0) continue;
      for (const Said& said : lines_) {
        if (!counts_for(rule, said)) continue;
        Reading match = weigh(rule, said);
        if (match.outweighs(best)) best = std::move(match);
        if (best.weight == Weight::sign) return best;
      }
    }
    return best;
  }

 private:
  bool is_about_the_code() const {
    return std::ranges::any_of(lines_, [](const Said& each) {
      return each.line.has_any(context().test_summary) || each.line.has_any(context().own_trouble);
    });
  }

  bool counts_for(const Rule& rule, const Said& said) const {
    if (rule.sort == Rule::Sort::github) return said.level != Said::Level::output && said.line.has_any(rule.phrases);
    // The runner's steps warn of each try, and end in an error that gives no reason.
    if (said.level == Said::Level::warning && (stage_ == own_step || stage_ == no_step)) return false;
    if (!said.line.has_any(rule.phrases)) return false;
    if (rule.sort == Rule::Sort::circumstance && is_about_the_code()) return false;
    if (said.level == Said::Level::output && said.line.has_any(context().harmless)) return false;
    if (said.before_summary && !said.line.has_any(context().error)) return false;
    const bool is_about_a_server = rule.sort == Rule::Sort::remote || built_in(rule.cause)->blame == Blame::external;
    return !is_about_a_server || stage_ != own_step || !said.line.has_any(context().local_host);
  }

  Reading weigh(const Rule& rule, const Said& said) const {
    Reading match{.state = Reading::State::read,
                  .weight = Weight::sign,
                  .cause = std::string(rule.cause),
                  .quote = said.line.text()};
    if (rule.sort == Rule::Sort::github) return match;
    const auto names_a_service = [](const Said& each) { return each.line.has_any(context().public_service); };
    if (rule.sort == Rule::Sort::remote && (stage_ & (own_step | containers)) != 0 &&
        std::ranges::none_of(lines_, names_a_service)) {
      // Tests fail so all the time.
      if (said.before_summary) return {};
      match.cause = "connection_failed";
      match.weight = Weight::hint;
    } else if (said.before_summary) {
      match.cause = "inconclusive";
      match.weight = Weight::hint;
    } else if (rule.sort >= Rule::Sort::hint || said.level == Said::Level::warning) {
      match.weight = Weight::hint;
    }
    const bool is_at_github = said.line.has_any(context().github_host) || (stage_ & (setup | checkout)) != 0;
    if (match.cause == "service_error" && is_at_github) match.cause = "github_error";
    return match;
  }

  const std::vector<Said>& lines_;
  Stage stage_;
};

void apply_operators_rules(Reading& reading, std::string_view text, const OperatorRules& own_rules) {
  if (own_rules.empty()) return;
  const std::string folded = lower(text);
  const std::size_t limit = reading.weight == Weight::operators ? reading.place : own_rules.size();
  for (std::size_t place = 0; place < limit; ++place) {
    if (!contains(folded, lower(own_rules[place].contains))) continue;
    reading.weight = Weight::operators;
    reading.place = place;
    reading.cause = own_rules[place].name;
    reading.quote = Line(text).text();
    if (own_rules[place].blame != Blame::job) reading.own_error = 0;
    return;
  }
}

Reading reading_of(const std::vector<Said>& lines, const FailedStep& step) {
  Reading reading = Matcher(lines, stage_of(step.name)).strongest();
  if (reading.cause == "workflow_error") reading.own_error = hash_of_error(Line(reading.quote));
  reading.shows_a_loss = is_loss_of_runner(reading.cause);
  reading.shows_an_exit = std::ranges::any_of(lines, [](const Said& said) {
    return said.level == Said::Level::error && said.line.has("process completed with exit code");
  });
  return reading;
}

bool is_githubs_word(const Line& line) {
  return std::ranges::any_of(
      rules(), [&](const Rule& rule) { return rule.sort == Rule::Sort::github && line.has_any(rule.phrases); });
}

std::vector<Said> lines_of(const std::vector<Annotation>& annotations) {
  std::vector<Said> lines;
  for (const Annotation& annotation : annotations) {
    if (annotation.is_in_code) continue;
    const auto level = annotation.is_failure ? Said::Level::error : Said::Level::warning;
    if (Line whole(annotation.message); is_githubs_word(whole)) {
      lines.push_back({std::move(whole), level});
    } else if (lines.size() < most_lines_of_annotations && !whole.has_any(context().own_error)) {
      const auto parts = split(annotation.message, '\n');
      for (const std::string& line : parts | std::views::take(lines_of_an_annotation))
        lines.push_back({Line(line), level});
    }
  }
  return lines;
}

void take_proof(Reading& reading, const Line& line) {
  reading.own_error = hash_of_error(line);
  reading.quote = line.text();
}

void weigh_annotations(Reading& reading, const std::vector<Annotation>& annotations, const std::vector<Said>& lines) {
  if (!reading.cause.empty()) return;
  const bool is_in_doubt = std::ranges::any_of(lines, casts_doubt);
  for (const Annotation& annotation : annotations) {
    if (!annotation.is_failure) continue;
    const Line line(annotation.message);
    const Proof proof = annotation.is_in_code ? Proof::finding : proof_in(line);
    if (proof == Proof::plain || (proof != Proof::none && !is_in_doubt)) {
      take_proof(reading, line);
      return;
    }
  }
  take_last_words(reading, lines);
}

// A change that adds a failing test to those of its base doesn't fail in the same way.
std::uint64_t hash_of_errors(std::uint64_t deciding, std::span<const std::string_view> lines) {
  constexpr std::size_t lines_compared = 30;
  std::set<std::uint64_t> errors{deciding};
  for (const std::string_view text : lines.last(std::min(lines.size(), lines_compared))) {
    if (const Line line(text); proof_in(line) >= Proof::finding) errors.insert(hash_of_error(line));
  }
  return std::max<std::uint64_t>(sum_of(errors, std::identity{}), 1);
}

// A fault further back only suggests the cause.
void take_earlier_fault(Reading& reading, const Ending& ending, const FailedStep& step) {
  const Reading earlier = Matcher(not_survived(ending), stage_of(step.name)).strongest();
  if (earlier.weight != Weight::sign || earlier.cause == "workflow_error") return;
  reading.weight = Weight::hint;
  reading.cause = earlier.cause;
  reading.quote = earlier.quote;
}

bool log_could_tell_more(const Reading& annotations, const OperatorRules& own_rules) {
  if (annotations.shows_a_loss) return false;
  const Reading best_possible{.weight = own_rules.empty() ? Weight::sign : Weight::operators};
  return best_possible.outweighs(annotations);
}

}  // namespace

Clues read_annotations(const std::vector<Annotation>* annotations, const FailedStep& step, bool ran_and_failed,
                       const OperatorRules& own_rules) {
  Clues clues{.annotations = {.state = Reading::State::missing}};
  std::string errors = step.name;
  if (annotations) {
    const std::vector<Said> lines = lines_of(*annotations);
    clues.annotations = reading_of(lines, step);
    weigh_annotations(clues.annotations, *annotations, lines);
    for (const Annotation& annotation : *annotations) {
      apply_operators_rules(clues.annotations, annotation.message, own_rules);
      if (annotation.is_failure && !annotation.is_in_code) errors = step.name + "\n" + annotation.message;
    }
  }
  clues.likeness = stable_hash(errors);
  clues.wants_log = ran_and_failed && log_could_tell_more(clues.annotations, own_rules);
  if (clues.wants_log) clues.log.state = Reading::State::awaited;
  return clues;
}

Reading read_log(const LogEnd& end, const FailedStep& step, const OperatorRules& own_rules) {
  if (end.lines.empty()) return {.state = Reading::State::missing};
  const Ending ending = ending_of(end, step);
  Reading reading = reading_of(ending.near, step);
  reading.shows_an_end = end.is_certain;
  const Line* own_error = reading.cause.empty() ? own_error_in(ending) : nullptr;
  if (own_error) {
    take_proof(reading, *own_error);
    reading.own_error = hash_of_errors(reading.own_error, end.lines);
  } else {
    if (reading.cause.empty()) take_code_of_curl(reading, ending.near, end.runs_curl);
    if (reading.cause.empty()) take_earlier_fault(reading, ending, step);
    if (reading.cause.empty()) take_last_words(reading, ending.near);
  }
  for (const std::string_view text : end.lines) apply_operators_rules(reading, text, own_rules);
  return reading;
}

}  // namespace runnerwatch::judge
