#pragma once

#include <filesystem>
#include <memory>

#include "core/archive.h"

namespace runnerwatch::store {

// Each of its reads has a read-only connection of its own.
std::shared_ptr<const core::Archive> archive_in(std::filesystem::path file);

}  // namespace runnerwatch::store
