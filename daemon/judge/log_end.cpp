#include "judge/log_end.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "base/text.h"

namespace runnerwatch::judge {
namespace {

constexpr std::size_t most_lines = 200;
// "2026-03-02T09:00:00", which sorts as text.
constexpr std::size_t second_bytes = 19;

// What one step printed, or one part of a composite action.
struct Section {
  std::vector<std::string_view> lines;
  std::string_view began;
  std::string_view ended;
  bool has_error = false;
  bool failed_its_action = false;
  bool goes_on = false;  // After the failed step's end.
  bool cleans_up = false;
  bool runs_curl = false;
};

std::string second_of(Time time) { return iso_time(time).substr(0, second_bytes); }

// Empty if the line has none, as the rest of a message of several lines.
std::string_view take_time(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  if (word.size() <= second_bytes || !word.ends_with('Z') || word[10] != 'T') return {};
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word.substr(0, second_bytes);
}

bool begins_clean_up(std::string_view line) {
  constexpr std::array starts{"Post job cleanup.", "Cleaning up orphan processes", "Stop and remove container:",
                              "Print service container logs:", "A job completed hook has been configured"};
  return std::ranges::any_of(starts, [&](const char* start) { return line.starts_with(start); });
}

// The failed step's seconds.
struct Span {
  explicit Span(const FailedStep& step)
      : first(second_of(step.started)),
        nearly_last(second_of(step.ended - 1s)),
        last(second_of(step.ended)),
        just_after(second_of(step.ended + 1s)),
        far_later(second_of(step.ended + one_day)) {}

  bool is_over_at(std::string_view time) const { return time > just_after && time < far_later; }
  bool holds(const Section& section) const { return section.ended >= first && section.ended <= just_after; }
  // The next step begins in the second in which this one ends.
  bool is_followed_by(const Section& section) const { return section.goes_on && section.began >= last; }

  std::string first, nearly_last, last, just_after, far_later;
};

// A part that may fail has the outcome "failure", but the conclusion "success".
void take_end_of_part(Section& section, std::string_view marker) {
  if (section.lines.empty()) return;
  section.has_error = section.failed_its_action = contains(marker, "conclusion=failure");
}

void take_line(Section& section, std::string_view line, bool quotes_the_script) {
  section.has_error = section.has_error || line.starts_with("##[error]");
  if (quotes_the_script) {
    section.runs_curl = section.runs_curl || contains(line, "curl ");
  } else if (!trim(line).empty()) {
    section.lines.push_back(line);
  }
}

// Steps in the background print amid others, so each line is placed by its own time.
std::vector<Section> sections_of(std::string_view log, const Span& span) {
  std::vector<Section> sections(1);
  bool quotes_the_script = false;
  std::string_view time;
  for (log = without_byte_order_mark(log); !log.empty();) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    if (const std::string_view own = take_time(line); !own.empty()) time = own;
    const bool ends_part = line.starts_with("##[end-action ");
    if (ends_part && !span.is_over_at(time)) take_end_of_part(sections.back(), line);
    if (ends_part || line.starts_with("##[start-action ")) {
      sections.emplace_back();
      continue;
    }
    const bool begins_step = line.starts_with("##[group]Run ");
    if (begins_step || begins_clean_up(line)) sections.push_back({.cleans_up = !begins_step});
    const bool ends_quote = line.starts_with("##[error]") || line.starts_with("##[endgroup]");
    const bool is_quoted = begins_step || (quotes_the_script && !line.starts_with("##[error]"));
    quotes_the_script = is_quoted && !ends_quote;
    Section& section = sections.back();
    if (section.began.empty()) section.began = time;
    if (span.is_over_at(time)) {
      section.goes_on = true;
      continue;
    }
    section.ended = time;
    take_line(section, line, is_quoted);
  }
  return sections;
}

LogEnd end_of(const Section& section, bool is_certain, bool is_reached) {
  std::vector<std::string_view> lines = section.lines;
  // What follows a script's exit is another step's output.
  const auto exit = std::find_if(lines.rbegin(), lines.rend(), [](std::string_view line) {
    return line.starts_with("##[error]Process completed with exit code");
  });
  const auto is_output = [](std::string_view line) { return !line.starts_with("##["); };
  if (exit != lines.rend()) lines.erase(std::remove_if(exit.base(), lines.end(), is_output), lines.end());
  const auto last = std::span(lines).last(std::min(lines.size(), most_lines));
  return {{last.begin(), last.end()}, is_certain, is_reached, section.runs_curl};
}

// Null if none has an error. The next step can fail in the same second, and so can a later part of the same action.
const Section* failed_among(const std::vector<Section>& sections, const Span& span, bool is_timed) {
  const Section* failed = nullptr;
  for (const Section& each : sections) {
    if (!each.has_error) continue;
    failed = &each;
    if (is_timed && (each.failed_its_action || each.ended >= span.nearly_last)) break;
  }
  return failed;
}

}  // namespace

LogEnd end_of_step(std::string_view tail, const FailedStep& step) {
  const Span span(step);
  std::vector<Section> sections = sections_of(tail, span);
  std::erase_if(sections, [&](const Section& each) { return each.lines.empty() || span.is_followed_by(each); });
  // Where the times tell nothing, the order does.
  const auto is_within = [&](const Section& each) { return span.holds(each); };
  const bool is_timed = std::ranges::any_of(sections, is_within);
  if (is_timed) std::erase_if(sections, std::not_fn(is_within));
  const auto began_in_it = [&](const Section& each) { return each.began < span.last; };
  const bool is_reached = is_timed && std::ranges::any_of(sections, began_in_it);
  if (is_reached) std::erase_if(sections, [&](const Section& each) { return each.began > span.last; });
  if (const Section* failed = failed_among(sections, span, is_timed)) return end_of(*failed, true, true);

  // An action that crashes prints no error line.
  if ((stage_of(step.name) & (cleanup | hook)) != 0 && !comes_before_own_steps(step.name)) {
    const auto post = std::ranges::find_if(sections, &Section::cleans_up);
    return post == sections.end() ? LogEnd{} : end_of(*post, false, is_reached);
  }
  std::erase_if(sections, [&](const Section& each) { return each.cleans_up || (is_reached && !began_in_it(each)); });
  return sections.empty() ? LogEnd{} : end_of(sections.back(), false, is_reached);
}

}  // namespace runnerwatch::judge
