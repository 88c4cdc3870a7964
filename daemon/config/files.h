#pragma once

#include <filesystem>
#include <string>

#include <yaml-cpp/node/node.h>

namespace runnerwatch::config {

// Throws BadValue.
std::string read_file(const std::filesystem::path& path);

// The file's only document; null if it has none. Throws Error.
YAML::Node read_yaml(const std::filesystem::path& path);

}  // namespace runnerwatch::config
