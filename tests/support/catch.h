#pragma once

// Debian 12 has Catch2 2; later releases have 3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>
#include <vector>

#include "base/text.h"

// Shows the whole text when it fails.
#define CHECK_CONTAINS(text, part)                  \
  do {                                              \
    const std::string searched = std::string(text); \
    INFO(searched);                                 \
    CHECK(::runnerwatch::contains(searched, part)); \
  } while (false)

#define CHECK_LACKS(text, part)                           \
  do {                                                    \
    const std::string searched = std::string(text);       \
    INFO(searched);                                       \
    CHECK_FALSE(::runnerwatch::contains(searched, part)); \
  } while (false)

using Names = std::vector<std::string>;
