#include "judge/clues.h"

#include <ranges>

#include "base/text.h"
#include "judge/rules.h"

namespace runnerwatch::judge {
namespace {

using Weight = Reading::Weight;

// GitHub keeps 50 errors and warnings of a job. Its own word counts beyond them too.
constexpr std::size_t most_lines_of_annotations = 150;
constexpr int lines_of_an_annotation = 10;
// Further from the step's end, a fault was survived.
constexpr int lines_that_end_a_step = 12;

struct Said {
  enum class Level { warning, output, error };

  Line line;
  Level level = Level::output;
  bool before_summary = false;  // Of failed tests.
};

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
    if (rule.sort == Rule::Sort::github) return said.level != Said::Level::output && said.line.has_any(rule.wordings);
    // The runner's steps warn of each try, and end in an error that gives no reason.
    if (said.level == Said::Level::warning && (stage_ == own_step || stage_ == no_step)) return false;
    if (!said.line.has_any(rule.wordings)) return false;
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
    return;
  }
}

Reading reading_of(const std::vector<Said>& lines, const FailedStep& step) {
  Reading reading = Matcher(lines, stage_of(step.name)).strongest();
  reading.shows_a_loss = is_loss_of_runner(reading.cause);
  reading.shows_an_exit = std::ranges::any_of(lines, [](const Said& said) {
    return said.level == Said::Level::error && said.line.has("process completed with exit code");
  });
  return reading;
}

bool is_githubs_word(const Line& line) {
  return std::ranges::any_of(
      rules(), [&](const Rule& rule) { return rule.sort == Rule::Sort::github && line.has_any(rule.wordings); });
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
    clues.annotations = reading_of(lines_of(*annotations), step);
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
  std::vector<Said> ending;
  std::string own_error;
  bool before_summary = false;
  int room = lines_that_end_a_step;
  for (std::string_view text : end.lines | std::views::reverse) {
    auto level = Said::Level::output;
    if (text.starts_with("##[error]")) level = Said::Level::error;
    if (text.starts_with("##[warning]")) level = Said::Level::warning;
    if (level != Said::Level::output) text.remove_prefix(text.find(']') + 1);
    Line line(text);
    if (line.has_any(context().own_error)) own_error = line.text();
    if (!own_error.empty() || room == 0 || line.has_any(context().progress)) break;
    if (level == Said::Level::output && !line.has_any(context().filler)) --room;
    // "FAILED test_x - OSError: …" gives the test's reason itself.
    const bool gives_a_reason = line.text().starts_with("FAILED ") || line.text().starts_with("E  ");
    const bool is_summary = stage_of(step.name) == own_step && line.has_any(context().test_summary);
    ending.push_back({std::move(line), level, before_summary && !gives_a_reason});
    before_summary = before_summary || is_summary;
  }
  Reading reading = reading_of(ending, step);
  reading.shows_an_end = end.is_certain;
  if (reading.cause.empty() && !own_error.empty()) {
    reading.quote = own_error;
    reading.own_error = stable_hash(own_error);
  }
  for (const std::string_view text : end.lines) apply_operators_rules(reading, text, own_rules);
  return reading;
}

}  // namespace runnerwatch::judge
