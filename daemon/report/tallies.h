#pragma once

#include "report/daily_sums.h"

// The former names, until core and store use the new ones.
namespace runnerwatch::report {

using Ledger = Period;
using Tallies = DailySums;

}  // namespace runnerwatch::report
