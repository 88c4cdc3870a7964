#pragma once

#include <map>

#include "replay/recording.h"

namespace runnerwatch::replay {

// Replaces each word of a name by a made-up one, the same wherever it stands. So a scale set's runners still bear its
// name, and a label still holds its run's id.
class Anonymiser {
 public:
  void apply(RecordedJob& job);
  void apply(Header& header);

 private:
  std::string text(std::string_view name);
  std::string word(const std::string& original);
  fleet::Labels labels(const fleet::Labels& original);
  fleet::Id run_id(fleet::Id original);

  std::map<std::string, std::string> words_;
  std::map<fleet::Id, fleet::Id> runs_;
  fleet::Id jobs_ = 0;
};

}  // namespace runnerwatch::replay
