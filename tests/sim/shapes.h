#pragma once

#include <boost/json/value.hpp>

#include "sim/world.h"

// The world's objects in GitHub's JSON.
namespace runnerwatch::sim {

boost::json::value stamp(const std::optional<Time>& time);

boost::json::value shape(const World& world, const Runner& runner);
boost::json::value shape(const World& world, const Repo& repo);
boost::json::value shape(const World& world, const Group& group);
boost::json::value shape(const World& world, const Run& run);
boost::json::value shape(const World& world, const Job& job);

// A webhook's payload for the job as it is now.
boost::json::value workflow_job_event(const World& world, const Job& job);

}  // namespace runnerwatch::sim
