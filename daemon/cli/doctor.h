#pragma once

#include "config/config.h"

// The parts of `doctor` that try something out.
namespace runnerwatch::cli {

struct Permission {
  std::string_view name;
  fleet::Health health;
  std::string found;        // If it could be read.
  std::string_view unseen;  // Without it.
  bool essential = false;
};

// What a trial of the fleet showed of each read that the scope needs.
std::vector<Permission> permissions(const fleet::Overview& overview, const std::string& scope,
                                    std::size_t sampled_repos);

std::size_t runners_covered(const fleet::Fleet& fleet, const std::string& scope);
std::size_t repos_covered(const fleet::Fleet& fleet, const std::string& scope);

// Sends the receiver an incident of the kind "test", once. Returns why it wasn't taken; empty if it was.
std::string send_test_message(const config::Config& config, const notify::ReceiverOptions& receiver);

}  // namespace runnerwatch::cli
