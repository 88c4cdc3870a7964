#include "machines/promql.h"

#include <cmath>

#include <fmt/format.h>

#include "base/bounded_json.h"
#include "base/collections.h"
#include "base/text.h"
#include "http/url.h"

namespace runnerwatch::machines {
namespace {

namespace json = boost::json;
using fleet::Trouble;

constexpr std::size_t longest_label = 300;
// Far above what our queries ask for.
constexpr std::size_t most_series = 50'000;
constexpr std::size_t most_labels = 8;

// By its number, a sign means nothing to the expression or to the quotes around it.
std::string as_literal(std::string_view text) {
  std::string literal;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    literal += byte >= 0x80 || std::isalnum(byte) || letter == '-' ? std::string(1, letter)
                                                                   : fmt::format(R"(\\x{:02x})", byte);
  }
  return literal;
}

// In the body, since a thousand names are too many for an address.
http::Request post_query(const Options& options, std::string_view route, const std::string& query,
                         const std::string& times) {
  http::Request request{"POST",
                        fmt::format("{}/api/v1/{}", options.url, route),
                        {{"Content-Type", "application/x-www-form-urlencoded"}},
                        fmt::format("query={}&{}&timeout=10s", http::encode_path(query), times)};
  request.headers.insert(request.headers.end(), options.headers.begin(), options.headers.end());
  return request;
}

Series::Point point_in(const json::value& pair) {
  const double seconds = std::clamp(pair.at(0).to_number<double>(), 0.0, 1e11);
  return {Time(Duration(std::llround(1000 * seconds))), parse_number<double>(pair.at(1).as_string()).value_or(0)};
}

std::vector<Series> decode_series(const json::value& reply) {
  std::vector<Series> all;
  for (const json::value& row : reply.at("data").at("result").as_array()) {
    if (all.size() == most_series || row.at("metric").as_object().size() > most_labels)
      throw BadJson("it has more series or labels than were asked for");
    Series series;
    for (const auto& [name, value] : row.at("metric").as_object())
      series.labels[name] = shorten(value.as_string(), longest_label);
    if (const json::value* only = row.as_object().if_contains("value")) {
      series.points.push_back(point_in(*only));
    } else {
      std::ranges::transform(row.at("values").as_array(), std::back_inserter(series.points), point_in);
    }
    if (!series.points.empty()) all.push_back(std::move(series));
  }
  return all;
}

// VictoriaMetrics quotes the query, and gives the reason after it.
std::string with_its_end(std::string_view error) {
  constexpr std::size_t start = 80;
  constexpr std::size_t end = 240;
  if (error.size() <= start + end) return std::string(error);
  const std::size_t word = std::min(error.find(' ', error.size() - end), error.size());
  return shorten(error, start) + std::string(error.substr(word));
}

fleet::Failure failure_of(const http::Response& response, const json::value& reply) {
  // Its words are left out, since a proxy's may quote the token.
  if (response.status == 401 || response.status == 403)
    return {Trouble::forbidden, fmt::format("Prometheus answered {}", response.status),
            "Check token_file, basic_auth and headers under hosts.prometheus."};
  const json::value* error = reply.is_object() ? reply.get_object().if_contains("error") : nullptr;
  const std::string message = fmt::format("Prometheus answered {}{}", response.status,
                                          error && error->is_string() ? ": " + with_its_end(error->get_string()) : "");
  if (response.status >= 500 || error)
    return {Trouble::server_error, message, "See its log, and its limits on queries."};
  return {Trouble::not_found, message, "Check that hosts.prometheus.url is its own address, with any path prefix."};
}

}  // namespace

const std::string& Series::operator[](const std::string& label) const {
  static const std::string none;
  const std::string* value = find_in(labels, label);
  return value ? *value : none;
}

std::string any_of(const std::set<std::string>& texts, std::string_view suffix) {
  std::vector<std::string> literals;
  std::ranges::transform(texts, std::back_inserter(literals), as_literal);
  return fmt::format(R"re("(?i)({}){}")re", join(literals, "|"), suffix);
}

void Queries::add(const std::set<std::string>& runners, const Maker& make) {
  const std::string part = make(runners);
  if (part.size() > longest_ && runners.size() > 1) {
    const auto middle = std::next(runners.begin(), std::ssize(runners) / 2);
    add({runners.begin(), middle}, make);
    add({middle, runners.end()}, make);
    return;
  }
  if (part.empty()) return;
  constexpr std::string_view joint = " or ";
  if (texts.empty() || texts.back().size() + joint.size() + part.size() > longest_) {
    texts.push_back(part);
  } else {
    texts.back().append(joint).append(part);
  }
}

std::string in_promql(Duration duration) { return fmt::format("{}ms", duration.count()); }

http::Request query_at(const Options& options, const std::string& query, Time at) {
  return post_query(options, "query", query, fmt::format("time={:.3f}", unix_seconds(at)));
}

http::Request query_over(const Options& options, const std::string& query, const Range& range) {
  return post_query(options, "query_range", query,
                    fmt::format("start={:.3f}&end={:.3f}&step={}", unix_seconds(range.start), unix_seconds(range.end),
                                in_promql(range.step)));
}

std::variant<std::vector<Series>, fleet::Failure> series_in(const http::Result& result) {
  if (const auto* error = std::get_if<http::Error>(&result)) {
    return fleet::Failure{Trouble::unreachable, error->message,
                          error->untrusted_certificate ? "Name its authority in hosts.prometheus.ca_file."
                                                       : "Check hosts.prometheus.url, and that Prometheus is running."};
  }
  const auto& response = std::get<http::Response>(result);
  if (response.status != 200) return failure_of(response, parse_bounded_or_null(response.body));
  try {
    return decode_series(parse_bounded(response.body));
  } catch (const BadJson& error) {
    return fleet::Failure{Trouble::bad_reply,
                          fmt::format("the reply is not that of Prometheus's API: {}", error.what()),
                          "Check hosts.prometheus.url, and any proxy in front of it."};
  } catch (const std::exception&) {
    return fleet::Failure{Trouble::bad_reply, "the reply is not that of Prometheus's API",
                          "Check hosts.prometheus.url, and any proxy in front of it."};
  }
}

}  // namespace runnerwatch::machines
