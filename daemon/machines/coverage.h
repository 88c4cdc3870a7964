#pragma once

#include "fleet/facts/fleet.h"
#include "machines/round.h"

// How many of the listed runners Prometheus knows.
namespace runnerwatch::machines {

// Of a larger fleet, an even sample.
Round round_for_coverage(const Options& options, const fleet::Fleet& fleet, Time now);

// By scope.
std::map<std::string, fleet::Prometheus::Coverage> coverage_in(const Directory& directory, const fleet::Fleet& fleet);

}  // namespace runnerwatch::machines
