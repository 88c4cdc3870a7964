#pragma once

#include <stdexcept>

#include "base/text.h"
#include "http/message.h"
#include "http/url.h"

namespace runnerwatch::web {

// What a request asks after the question mark. A bad value throws std::invalid_argument, which is answered with 400.
class Parameters {
 public:
  explicit Parameters(const http::Request& request) : query_(http::query_of(request.url)) {
    // Else a search would be taken for none, and match everything.
    if (!http::form_field("probe&" + std::string(query_), "probe"))
      throw std::invalid_argument("the query must be percent-encoded");
  }

  // Empty if it isn't given.
  std::string text(std::string_view name) const { return http::form_field(query_, name).value_or(""); }

  Duration duration(std::string_view name, Duration usual) const {
    const auto given = http::form_field(query_, name);
    const auto parsed = given ? parse_duration(*given) : usual;
    if (!parsed) throw std::invalid_argument(std::string(name) + " must be a duration, such as 7d");
    return *parsed;
  }

  std::size_t count(std::string_view name, std::size_t usual, std::size_t most) const {
    const auto parsed = text(name).empty() ? usual : parse_number<std::size_t>(text(name));
    if (!parsed || *parsed < 1 || *parsed > most)
      throw std::invalid_argument(std::string(name) + " must be a number from 1 to " + std::to_string(most));
    return *parsed;
  }

  std::size_t limit() const { return count("limit", longest_page, longest_page); }

  // The previous page's `next`, where that is "NUMBER-NUMBER".
  std::optional<std::pair<Time, std::int64_t>> after() const {
    const std::string given = text("after");
    if (given.empty()) return std::nullopt;
    const auto at = parse_number<std::int64_t>(given.substr(0, given.find('-')));
    const auto row = parse_number<std::int64_t>(given.substr(given.find('-') + 1));
    if (!at || !row) throw std::invalid_argument("after must be the previous page's next");
    return std::pair(Time(Duration(*at)), *row);
  }

 private:
  static constexpr std::size_t longest_page = 1000;

  std::string_view query_;
};

// What follows the path of a route that ends in a slash.
inline std::string_view last_segment(const http::Request& request) {
  const std::string_view path = http::without_query(request.url);
  return path.substr(path.rfind('/') + 1);
}

// A search: part of any of some texts, in any case.
class TextFilter {
 public:
  explicit TextFilter(const std::string& part) : part_(lower(trim(part))) {}

  bool is_in(std::initializer_list<std::string_view> texts) const {
    const auto is_same = [](char letter, char wanted) {
      return (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) == wanted;
    };
    return part_.empty() || std::ranges::any_of(texts, [&](std::string_view text) {
             return !std::ranges::search(text, part_, is_same).empty();
           });
  }

 private:
  std::string part_;
};

}  // namespace runnerwatch::web
