#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "text/phrases.h"
#include "text/story.h"

namespace runnerwatch::text {
namespace {

using alert::News;

std::string growth_in_words(const std::vector<News::Growth>& growth) {
  constexpr std::array nouns{"pool", "runner", "queue", "job"};
  const auto parts = list_of(growth, [&](const News::Growth& each) {
    return fmt::format("from {} to {}", each.from, count_of(each.to, nouns.at(static_cast<std::size_t>(each.of))));
  });
  return fmt::format("It has grown {}.", name_some(parts));
}

std::string sentence_on(const News& news, const alert::Story& story) {
  using enum News::Reason;
  const auto named = std::ranges::find(story.shown, news.incident, &alert::Incident::id);
  const alert::WordedFinding& finding = named == story.shown.end() ? story.lead() : (*named)->finding;
  switch (news.reason) {
    case severity_rose:
      return fmt::format("It has risen from {} to {}.", name_of(news.rose_from), name_of(story.severity));
    case relapsed: return fmt::format("It had eased, and is {} again.", name_of(story.severity));
    case grown: return growth_in_words(news.growth);
    case another_cause: return fmt::format("There is another cause. {}. {}", finding.summary, finding.advice);
    case outlasted_its_cause:
      return finding.cause == "all_offline" ? "Its runners are offline again."
                                            : "What was behind it is over, but this goes on.";
    case now_holds_up_jobs: return "It is now holding up jobs here.";
    case cause_changed: return "Its cause has changed.";
    case cause_found: return "Its cause is now known.";
    case spread: return "It has spread.";
    case pool_died: return pool_in_words(finding) + " has no runner left.";
    case pool_lost_more: return pool_in_words(finding) + " has lost more runners.";
    case other_runners: return "It is now about other runners.";
    case machine_shows_why: break;
  }
  const auto shown = std::ranges::find(finding.host_causes, news.machine_cause, &detect::RunnerCause::cause);
  return fmt::format("The machine of {} shows {}. {}", short_name(shown->runner), name_of(shown->cause), shown->detail);
}

}  // namespace

std::string in_words(const std::vector<News>& news, const alert::Story& story) {
  return join(list_of(news, [&](const News& each) { return sentence_on(each, story); }), " ");
}

}  // namespace runnerwatch::text
