#include "github/fetch.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "github/failure.h"
#include "http/url.h"

namespace runnerwatch::github {
namespace {

constexpr int most_redirects = 5;
constexpr std::size_t most_pages = 1000;
constexpr std::size_t small_page_size = 30;
constexpr std::size_t log_head_bytes = 512;

std::size_t size_of(const Items& items) {
  return std::visit([](const auto& reports) { return reports.size(); }, items);
}

void append(Items& all, const Items& page) {
  std::visit(
      [&]<typename Reports>(const Reports& reports) {
        if (!std::holds_alternative<Reports>(all)) all = Reports{};
        auto& gathered = std::get<Reports>(all);
        gathered.insert(gathered.end(), reports.begin(), reports.end());
      },
      page);
}

bool is_redirect(int status) { return holds(std::initializer_list<int>{301, 302, 303, 307, 308}, status); }

}  // namespace

Fetch::Fetch(const Options& options, Endpoint endpoint, Query query, Cache cache)
    : options_(options), endpoint_(endpoint), query_(std::move(query)), cache_(std::move(cache)) {
  start_over();
}

http::Request Fetch::request() const {
  if (!at_api_) {
    return {.url = url_,
            .headers = {{"Range", fmt::format("bytes=0-{}", log_head_bytes - 1)}},
            .enough_bytes = log_head_bytes};
  }
  http::Request request{.url = url_,
                        .headers = {{"Accept", "application/vnd.github+json"},
                                    {"Authorization", "Bearer " + options_.token},
                                    {"X-GitHub-Api-Version", "2022-11-28"}}};
  if (endpoint_ == Endpoint::log) request.enough_bytes = log_head_bytes;
  if (const std::string& etag = cache_.pages[page_].etag; !etag.empty()) {
    request.headers.emplace_back("If-None-Match", etag);
  }
  return request;
}

std::optional<Fetch::Outcome> Fetch::take(const http::Result& result) {
  if (const auto* error = std::get_if<http::Error>(&result)) return failure_of(*error);
  const auto& response = std::get<http::Response>(result);
  if (response.status == 200 || (response.status == 206 && !at_api_)) return take_page(response);
  if (response.status == 304 && !cache_.pages[page_].etag.empty()) return go_on();
  if (is_redirect(response.status)) return follow_redirect(response);
  // A large page of jobs can fail every time, where smaller ones work.
  if (response.status == 502 && endpoint_ == Endpoint::jobs && !cache_.small_pages) {
    cache_.small_pages = true;
    start_over();
    return std::nullopt;
  }
  cache_.pages[page_].moved_to.clear();
  return failure_of(response, endpoint_, query_.path, options_.token);
}

std::optional<Fetch::Outcome> Fetch::take_page(const http::Response& response) {
  std::optional<std::string> next;
  if (const auto link = http::next_link(response); link && page_size() > 0) {
    next = link_within_api(*link);
    if (!next) return bad_reply(query_.path, "its next page is on another host");
  }
  Cache::Entry& entry = cache_.pages[page_];
  try {
    entry.page = info(endpoint_).decode(response.body);
  } catch (const DecodeError& error) {
    return bad_reply(query_.path, error.what());
  }
  entry.etag = http::header(response.headers, "ETag");
  entry.next = std::move(next);
  return go_on();
}

std::optional<Fetch::Outcome> Fetch::follow_redirect(const http::Response& response) {
  const std::string_view location = http::header(response.headers, "Location");
  auto target = link_within_api(location);
  if (!target && endpoint_ == Endpoint::log) {
    // Logs are kept elsewhere, at a signed address that needs no token. It must be as secure as the API.
    target = http::resolve(url_, location);
    const auto store = target ? http::parse_url(*target) : std::nullopt;
    const bool secure =
        store && (store->origin.tls || (store->origin.address.is_loopback() && options_.api_url.starts_with("http:")));
    if (!secure) return bad_reply(query_.path, "it redirects to an address that is not https");
    at_api_ = false;
  }
  if (!target) return bad_reply(query_.path, "it redirects to another host, which must not get the token");
  if (++redirects_ > most_redirects) return bad_reply(query_.path, "it redirects in a circle");
  url_ = *target;
  if (redirects_ == 1 && (response.status == 301 || response.status == 308)) cache_.pages[page_].moved_to = url_;
  return std::nullopt;
}

std::optional<Fetch::Outcome> Fetch::go_on() {
  const Cache::Entry& entry = cache_.pages[page_];
  append(listing_.items, entry.page.items);

  // A full last page keeps its ETag when another is added behind it, so a Link that was cached may be out of date.
  const bool full = page_size() > 0 && size_of(entry.page.items) >= page_size();
  const auto gathered = static_cast<std::int64_t>(size_of(listing_.items));
  const bool more = entry.next || (full && entry.page.total_count.value_or(gathered + 1) > gathered);
  if (!more || size_of(entry.page.items) == 0 || (query_.enough && query_.enough(entry.page.items))) {
    listing_.whole = !more || size_of(entry.page.items) == 0;
    cache_.pages.resize(page_ + 1);
    return std::move(listing_);
  }

  std::string next = entry.next.value_or(page_url(page_ + 2));
  const auto read = cache_.pages.begin() + static_cast<std::ptrdiff_t>(++page_);
  if (std::ranges::find(cache_.pages.begin(), read, next, &Cache::Entry::url) != read) {
    return bad_reply(query_.path, "its pages link in a circle");
  }
  if (page_ == most_pages) return bad_reply(query_.path, fmt::format("it has more than {} pages", most_pages));
  open_page(std::move(next));
  return std::nullopt;
}

std::optional<std::string> Fetch::link_within_api(std::string_view reference) const {
  auto target = http::resolve(url_, reference);
  const auto url = target ? http::parse_url(*target) : std::nullopt;
  if (!url || url->origin != http::parse_url(options_.api_url)->origin) return std::nullopt;
  return target;
}

std::string Fetch::page_url(std::size_t number) const {
  std::string url = options_.api_url + query_.path;
  if (page_size() > 0) url += fmt::format("{}per_page={}", contains(query_.path, "?") ? '&' : '?', page_size());
  if (number > 1) url += fmt::format("&page={}", number);
  return url;
}

std::size_t Fetch::page_size() const { return cache_.small_pages ? small_page_size : info(endpoint_).page_size; }

void Fetch::open_page(std::string url) {
  cache_.pages.resize(std::max(cache_.pages.size(), page_ + 1));
  Cache::Entry& entry = cache_.pages[page_];
  if (entry.url != url) entry = {.url = std::move(url)};
  url_ = entry.moved_to.empty() ? entry.url : entry.moved_to;
  redirects_ = 0;
}

void Fetch::start_over() {
  page_ = 0;
  listing_ = {};
  open_page(page_url(1));
}

}  // namespace runnerwatch::github
