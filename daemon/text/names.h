#pragma once

#include "base/collections.h"
#include "base/text.h"
#include "detect/finding.h"

namespace runnerwatch::text {

// A name, short enough to leave room for the rest of a sentence.
inline std::string short_name(const std::string& name) { return shorten(name, 100); }

// Its pool's title.
inline std::string pool_in_words(const detect::Finding& finding) {
  return short_name(finding.pool_title.empty() ? finding.pool : finding.pool_title);
}

// "a, b and 2 more"
inline std::string short_names(const std::vector<std::string>& names, std::size_t shown) {
  return name_some(list_of(names, short_name), shown);
}

inline std::string capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

}  // namespace runnerwatch::text
