#pragma once

#include "fleet/facts/run.h"
#include "github/api/read.h"

// The two reads that say why a job did not succeed.
namespace runnerwatch::github {

Query annotations_query(const std::string& repo, const fleet::Job& job);
Query log_end_query(const std::string& repo, const fleet::Job& job);

judge::Reading reading_of_log(const Listing& listing, const fleet::Job& job, const judge::OperatorRules& causes);

}  // namespace runnerwatch::github
