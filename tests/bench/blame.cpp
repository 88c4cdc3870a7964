#include <span>

#include <fmt/format.h>

#include "real_failures/real_failures.h"

// Scores each file of real failures that is named.
int main(int argc, char** argv) {
  try {
    bool met = argc > 1;
    for (const std::filesystem::path file : std::span(argv, argc).subspan(1)) {
      const auto score = runnerwatch::blame::score_failures(file);
      for (const std::string& error : score.errors) fmt::print("  {}\n", error);
      fmt::print("{}\n{}The targets {}.\n\n", file.filename().string(), score.text(),
                 score.meets_targets() ? "are met" : "ARE NOT MET");
      met = met && score.meets_targets();
    }
    return met ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 70;
  }
}
