#pragma once

#include "detect/explanation.h"

namespace runnerwatch::text {

struct WordedVerdict {
  std::string reason;  // Why it failed or waits.
  std::vector<std::string> evidence;
  std::string advice;
};

WordedVerdict word_verdict(const detect::ExplainedJob& explained, const judge::OperatorRules& causes);

// Follows "it is ".
std::string hold_in_words(const fleet::Hold& hold);
// Who is to blame, in a sentence or two.
std::string verdict_line(const detect::Explanation& explanation, const fleet::GatheredRuns& gathered);

}  // namespace runnerwatch::text
