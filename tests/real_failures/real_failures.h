#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace runnerwatch::blame {

// How the judge did on failures from public reports, each alone in its run.
struct Score {
  struct Tally {
    int all = 0;
    int blamed = 0;   // On the change.
    int cleared = 0;  // Put down to the infrastructure or an outside service.
  };

  Tally of_the_change;
  Tally of_others;
  std::vector<std::string> errors;

  bool meets_targets() const;
  std::string text() const;
};

Score score_failures(const std::filesystem::path& file);

}  // namespace runnerwatch::blame
