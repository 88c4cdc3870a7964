#include "judge/step.h"

#include <array>

#include "base/collections.h"
#include "base/text.h"

namespace runnerwatch::judge {
namespace {

// "Check out the code" is, and "Checkout tests" is not.
bool names_a_checkout(const std::string& name) {
  if (name.starts_with("run ") && contains(name, "/checkout@")) return true;
  constexpr std::array starts{"checkout", "check out", "git checkout", "clone repo"};
  constexpr std::array more_work{"test", " and ", "build", "e2e"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); }) &&
         std::ranges::none_of(more_work, [&](const char* word) { return contains(name, word); });
}

}  // namespace

Stage stage_of(std::string_view step_name) {
  if (step_name.empty()) return no_step;
  if (step_name == "Set up job") return setup;
  if (step_name == "Set up runner" || step_name == "Complete runner") return hook;
  if (step_name == "Initialize containers") return containers;
  if (step_name == "Stop containers" || step_name == "Complete job") return cleanup;
  // A workflow's own step can be called "Post a comment".
  const std::string name = lower(step_name);
  constexpr std::array posts{"post run ", "post set", "post cache", "post check", "post install", "post restore"};
  if (std::ranges::any_of(posts, [&](const char* start) { return name.starts_with(start); })) return cleanup;
  // The runner fetches the image of a container action in a step such as "Pull ghcr.io/acme/tool:1".
  const bool has_two_words = std::ranges::count(name, ' ') == 1;
  if (has_two_words && name.starts_with("pull ") && contains(name, ":")) return containers;
  return names_a_checkout(name) ? checkout : own_step;
}

bool fetches_or_stores(std::string_view step_name) {
  constexpr std::array words{"setup",    "set up", "install",  "toolchain", "cache",
                             "artifact", "upload", "download", "login",     "log in"};
  return std::ranges::any_of(words, [name = lower(step_name)](const char* word) { return contains(name, word); });
}

bool comes_before_own_steps(std::string_view step_name) {
  return step_name != "Complete runner" && (stage_of(step_name) & (setup | hook | containers | checkout)) != 0;
}

}  // namespace runnerwatch::judge
