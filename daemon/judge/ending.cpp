#include "judge/ending.h"

#include <algorithm>
#include <ranges>

#include "judge/rules.h"

namespace runnerwatch::judge {
namespace {

// Further from the step's end, a fault may have been survived.
constexpr int lines_that_end_a_step = 12;
// And after so many, it was.
constexpr int lines_of_work_after_a_fault = 3;

Said::Level take_level(std::string_view& text) {
  auto level = Said::Level::output;
  if (text.starts_with("##[error]")) level = Said::Level::error;
  if (text.starts_with("##[warning]")) level = Said::Level::warning;
  if (level != Said::Level::output) text.remove_prefix(text.find(']') + 1);
  return level;
}

// Of equally telling lines, the first. Null if none tells.
const Said* best_proof(const std::vector<Said>& lines) {
  const auto best = std::ranges::max_element(lines, {}, &Said::proof);
  return best == lines.end() || best->proof == Proof::none ? nullptr : &*best;
}

}  // namespace

Ending ending_of(const LogEnd& end, const FailedStep& step) {
  std::vector<Line> lines;
  std::vector<Said::Level> levels;
  for (std::string_view text : end.lines | std::views::reverse) {
    levels.push_back(take_level(text));
    lines.emplace_back(text);
  }
  Ending ending;
  bool before_summary = false;
  int room = lines_that_end_a_step;
  for (std::size_t at = 0; at < lines.size() && !lines[at].has_any(context().progress); ++at) {
    const Line& line = lines[at];
    const bool is_warning = levels[at] == Said::Level::warning;
    const Proof proof = is_warning ? Proof::none : proof_in(line, std::span(lines).subspan(at + 1));
    if (proof == Proof::plain) {
      ending.plain_error = line;
      ending.is_plain_error_near = ending.far.empty();
      break;
    }
    // "FAILED test_x - OSError: …" gives the test's reason itself.
    const bool gives_a_reason = line.text().starts_with("FAILED ") || line.text().starts_with("E  ");
    (room > 0 ? ending.near : ending.far).push_back({line, levels[at], before_summary && !gives_a_reason, proof});
    if (levels[at] == Said::Level::output && !line.has_any(context().filler)) --room;
    before_summary = before_summary || (stage_of(step.name) == own_step && line.has_any(context().test_summary));
  }
  return ending;
}

bool casts_doubt(const Said& said) {
  return said.line.has_any(context().surroundings) && said.line.has_any(context().error) &&
         !said.line.has_any(context().harmless) && !said.line.has_any(context().no_finding);
}

const Line* own_error_in(const Ending& ending) {
  if (ending.is_plain_error_near) return &*ending.plain_error;
  if (std::ranges::any_of(ending.near, casts_doubt)) return nullptr;
  const Said* near = best_proof(ending.near);
  if (near && near->proof == Proof::finding) return &near->line;
  if (ending.plain_error) return &*ending.plain_error;
  if (std::ranges::any_of(ending.far, casts_doubt) && !near) return nullptr;
  const Said* far = best_proof(ending.far);
  if (far && (!near || far->proof > near->proof)) return &far->line;
  return near ? &near->line : nullptr;
}

std::vector<Said> not_survived(const Ending& ending) {
  const auto is_work = [](const Said& said) { return said.line.has_any(context().work); };
  auto work = std::ranges::count_if(ending.near, is_work);
  std::vector<Said> lines;
  for (const Said& said : ending.far) {
    if (work >= lines_of_work_after_a_fault || said.line.has("retry")) break;
    work += is_work(said) ? 1 : 0;
    if (!said.line.has("warn")) lines.push_back(said);
  }
  return lines;
}

}  // namespace runnerwatch::judge
