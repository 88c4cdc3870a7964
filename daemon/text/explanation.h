#pragma once

#include "detect/explanation.h"

namespace runnerwatch::detect {

// Follows "it is ".
std::string hold_in_words(const fleet::Hold& hold);

// Who is to blame, in a sentence or two.
std::string verdict_line(const Explanation& explanation, const fleet::Dossier& dossier);

}  // namespace runnerwatch::detect
