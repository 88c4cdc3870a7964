#pragma once

#include <SQLiteCpp/Database.h>

#include "fleet/facts/fleet.h"

namespace runnerwatch::store {

// Gives a state that has no baselines, as after an upgrade, those of its history.
void learn_from_history(const SQLite::Database& database, fleet::Fleet& fleet);

}  // namespace runnerwatch::store
