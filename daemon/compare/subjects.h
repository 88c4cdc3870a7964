#pragma once

#include "compare/sequence.h"

// The steps of a comparison, in their order.
namespace runnerwatch::compare {

// Gives each trial the length of its peers' latest passes.
void time_peers(Table& table);

// Each marks the trials of the faults that it shows, so that they count against no pool.
void compare_runners(Table& table, double odds, Comparison& comparison);
void add_health(const Table& table, Comparison& comparison);
void compare_pools(Table& table, double odds, Comparison& comparison);

// How long each runner's jobs usually take, over how long its peers' do.
using Paces = std::map<RunnerKey, double>;
Paces usual_paces(const Table& table);

// Bad is much slower than its peers and than it was itself, or out of time where they pass.
void mark_slow_for_runners(Table& table);
// Bad is slower than such jobs were in the pool when the week began, allowing for its runner's pace.
void mark_slow_for_pool(const std::vector<Trials>& kinds, const Paces& paces);

}  // namespace runnerwatch::compare
