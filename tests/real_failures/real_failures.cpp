#include "real_failures/real_failures.h"

#include <fstream>
#include <map>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "judge/verdict.h"

namespace runnerwatch::blame {
namespace {

std::string text_in(const boost::json::value& row, std::string_view key) {
  return row.at(key).is_null() ? "" : std::string(row.at(key).as_string());
}

// Many reports show only the sort of step.
std::string step_of(const boost::json::value& row) {
  const std::map<std::string, std::string> usual{{"setup", "Set up job"},
                                                 {"hook", "Set up runner"},
                                                 {"container", "Initialize containers"},
                                                 {"checkout", "Run actions/checkout@v4"},
                                                 {"action", "Run acme/action@v1"},
                                                 {"post", "Post Run acme/action@v1"}};
  if (!text_in(row, "step").empty()) return text_in(row, "step");
  return usual.contains(text_in(row, "step_kind")) ? usual.at(text_in(row, "step_kind")) : "Test";
}

judge::Verdict verdict_on(const boost::json::value& row) {
  const judge::FailedStep step{step_of(row)};
  const std::string conclusion = text_in(row, "conclusion");
  std::vector<judge::Annotation> annotations;
  std::string log;
  for (const boost::json::value& line : row.at("log_tail").as_array()) log += std::string(line.as_string()) + "\n";
  for (const boost::json::value& each : row.at("annotations").as_array()) {
    annotations.push_back({text_in(each, "message"), text_in(each, "level") == "failure"});
    log += fmt::format("##[{}]{}\n", annotations.back().is_failure ? "error" : "warning", annotations.back().message);
  }
  log += "Cleaning up orphan processes\n";
  judge::Evidence evidence{conclusion, true, step.name,
                           judge::read_annotations(&annotations, step, conclusion == "failure", {})};
  if (evidence.clues.wants_log) evidence.clues.log = judge::read_log(judge::end_of_step(log, step), step, {});
  return judge::judge(evidence, {});
}

}  // namespace

bool Score::meets_targets() const {
  return of_others.all > 0 && 5 * of_others.blamed <= of_others.all &&
         10 * of_the_change.blamed >= 7 * of_the_change.all && 10 * of_the_change.cleared <= of_the_change.all;
}

std::string Score::text() const {
  const auto line = [](const char* whose, const Tally& tally) {
    const double percent = 100.0 / std::max(tally.all, 1);
    return fmt::format("Of {} {}, {} ({:.0f}%) are blamed on it and {} ({:.0f}%) cleared.\n", tally.all, whose,
                       tally.blamed, tally.blamed * percent, tally.cleared, tally.cleared * percent);
  };
  return line("that were not the change's", of_others) + line("that were the change's", of_the_change);
}

Score score_failures(const std::filesystem::path& file) {
  Score score;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const boost::json::value row = boost::json::parse(line);
    const std::string truth = text_in(row, "truth");
    if (truth != "job" && truth != "infrastructure" && truth != "external") continue;
    const judge::Verdict verdict = verdict_on(row);
    const bool blamed = verdict.blame == judge::Blame::job;
    const bool cleared = verdict.blame == judge::Blame::infrastructure || verdict.blame == judge::Blame::external;
    Score::Tally& tally = truth == "job" ? score.of_the_change : score.of_others;
    ++tally.all;
    tally.blamed += blamed ? 1 : 0;
    tally.cleared += cleared ? 1 : 0;
    if (truth == "job" ? !blamed : !cleared)
      score.errors.push_back(fmt::format("{}: {}, but got {}", text_in(row, "source"), truth, verdict.cause));
  }
  return score;
}

}  // namespace runnerwatch::blame
