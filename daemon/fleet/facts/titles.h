#pragma once

#include <string>

#include "fleet/facts/ids.h"

// A pool's name can be a long list of labels. People see a title in its place.

namespace runnerwatch::fleet {

// After a listing. A pool that has lost its runners keeps its title.
void give_titles(Fleet& fleet, const std::string& scope);

// Its name, unless it has a title.
const std::string& title_of(const Fleet& fleet, const ScopedName& pool);

}  // namespace runnerwatch::fleet
