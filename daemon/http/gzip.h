#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace runnerwatch::http {

struct GzipError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string gzip(std::string_view plain);

// Throws GzipError if the data is damaged, cut short or unpacks to more than `limit` bytes.
std::string gunzip(std::string_view packed, std::size_t limit);

}  // namespace runnerwatch::http
