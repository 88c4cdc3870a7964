#include "github/api/run_link.h"

#include <regex>

#include <fmt/format.h>

#include "base/text.h"
#include "http/url.h"

namespace runnerwatch::github {
namespace {

constexpr std::size_t longest_link = 2000;

template <typename Number = fleet::Id>
Number number_in(const std::ssub_match& digits) {
  return parse_number<Number>(digits.str()).value_or(0);
}

std::optional<Focus> focus_of(const std::string& path, const std::string& query) {
  static const std::regex run(
      R"(actions/runs/([1-9]\d{0,17})(?:/attempts/([1-9]\d{0,5}))?(?:/jobs?/([1-9]\d{0,17}))?(?:/(?:jobs|workflow|usage|logs))?/?)");
  static const std::regex job(R"((?:actions/jobs|check-runs|runs)/([1-9]\d{0,17})(?:/logs)?/?)");
  static const std::regex checks_tab(R"((?:^|&)check_run_id=([1-9]\d{0,17})(?:&|$))");
  static const std::regex pull(
      R"(pulls?/([1-9]\d{0,17})(?:/(?:checks|files|changes|commits)(?:/([0-9a-f]{40})|/[0-9a-f.]+)?)?/?)");
  static const std::regex commit(R"(commits?/([0-9a-fA-F]{7,64})(?:/checks(?:/\d+)?)?/?)");
  std::smatch match;
  if (std::regex_match(path, match, run))
    return Focus{number_in(match[1]), number_in<int>(match[2]), number_in(match[3])};
  if (std::regex_match(path, match, job) || std::regex_search(query, match, checks_tab))
    return Focus{.job = number_in(match[1])};
  if (std::regex_match(path, match, pull)) return Focus{.pull = number_in(match[1]), .commit = match[2]};
  if (std::regex_match(path, match, commit)) return Focus{.commit = lower(match[1].str())};
  return std::nullopt;
}

}  // namespace

std::string RunLink::address() const {
  if (focus.pull != 0 && !focus.commit.empty())
    return fmt::format("{}/{}/pull/{}/commits/{}", host, repo, focus.pull, focus.commit);
  if (!focus.commit.empty()) return fmt::format("{}/{}/commit/{}", host, repo, focus.commit);
  if (focus.pull != 0) return fmt::format("{}/{}/pull/{}", host, repo, focus.pull);
  if (focus.job != 0) return fmt::format("{}/{}/runs/{}", host, repo, focus.job);
  const std::string attempt = focus.attempt == 0 ? "" : fmt::format("/attempts/{}", focus.attempt);
  return fmt::format("{}/{}/actions/runs/{}{}", host, repo, focus.run, attempt);
}

std::optional<RunLink> parse_run_link(std::string_view text) {
  // Chat programs wrap a link in brackets, and a sentence ends after it.
  text = trim(text);
  text.remove_prefix(std::min(text.find_first_not_of("<(\"'"), text.size()));
  text = text.substr(0, text.find('#'));
  text = text.substr(0, text.find_last_not_of(">)\"'.,") + 1);
  if (text.size() > longest_link) return std::nullopt;
  const std::size_t question = std::min(text.find('?'), text.size());
  const auto url = http::parse_url((contains(text.substr(0, question), "://") ? "" : "https://") +
                                   std::string(text.substr(0, question)));
  if (!url) return std::nullopt;

  static const std::regex in_repo(R"((?:/api/v3)?(?:/repos)?/([\w.-]+/[\w.-]+)/(.+))");
  std::smatch match;
  if (!std::regex_match(url->path, match, in_repo)) return std::nullopt;
  const auto focus = focus_of(match[2], std::string(text.substr(std::min(question + 1, text.size()))));
  if (!focus) return std::nullopt;
  return RunLink{url->origin.address.host, match[1], *focus};
}

}  // namespace runnerwatch::github
