#include "replay/anonymiser.h"

#include <array>

#include "base/collections.h"
#include "base/text.h"
#include "judge/cause.h"

namespace runnerwatch::replay {
namespace {

// GitHub and Kubernetes put these into names, and the rules go by them.
constexpr std::array words_of_github{"self",  "hosted", "runner", "linux", "windows",
                                     "macos", "x64",    "x86",    "arm",   "arm64"};

// As Kubernetes makes the last five letters of a pod's name.
std::string made_up_word(std::size_t number) {
  constexpr std::string_view letters = "bcdfghjklmnpqrstvwxz2456789";
  std::string word(5, ' ');
  for (char& letter : word) {
    letter = letters[number % letters.size()];
    number /= letters.size();
  }
  return word;
}

bool separates_words(char letter) { return contains(" -_./,:=()[]*@+", std::string_view(&letter, 1)); }

}  // namespace

void Anonymiser::apply(RecordedJob& job) {
  // An id would lead back to a public repository.
  job.id = ++jobs_;
  job.run = run_id(job.run);
  job.url.clear();
  job.labels = labels(job.labels);
  if (!judge::built_in(job.cause)) job.cause.clear();
  for (std::string* name : {&job.repo, &job.workflow, &job.name, &job.runner_name, &job.commit, &job.branch})
    *name = text(*name);
}

void Anonymiser::apply(Header& header) {
  for (RecordedRunner& runner : header.static_runners)
    runner = {text(runner.name), text(runner.owner), labels(runner.labels), std::move(runner.offline)};
}

std::string Anonymiser::text(std::string_view name) {
  std::string made;
  while (!name.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if(name, separates_words) - name.begin());
    made += length == 0 ? std::string(1, name.front()) : word(lower(name.substr(0, length)));
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return made;
}

std::string Anonymiser::word(const std::string& original) {
  if (holds(words_of_github, original)) return original;
  if (const auto number = parse_number<fleet::Id>(original); number && runs_.contains(*number) && original.size() > 4)
    return std::to_string(runs_.at(*number));
  return words_.try_emplace(original, made_up_word(words_.size())).first->second;
}

fleet::Labels Anonymiser::labels(const fleet::Labels& original) {
  return fleet::Labels(list_of(original.names(), [&](const std::string& name) { return text(name); }));
}

fleet::Id Anonymiser::run_id(fleet::Id original) {
  constexpr fleet::Id first = 10'000'000;
  return runs_.try_emplace(original, first + std::ssize(runs_)).first->second;
}

}  // namespace runnerwatch::replay
