#include "github/api/fetch.h"

#include <fmt/format.h>

#include "base/collections.h"
#include "base/text.h"
#include "github/api/reply.h"
#include "http/url.h"

namespace runnerwatch::github {
namespace {

constexpr int most_redirects = 5;
constexpr std::size_t most_pages = 1000;
constexpr std::size_t most_entries = 100'000;
constexpr int reads_with_small_pages = 20;
// The runner's version can come after pages on how the job's conditions were evaluated.
constexpr std::size_t log_head_bytes = 16384;

std::size_t size_of(const Items& items) {
  return std::visit([](const auto& reports) { return reports.size(); }, items);
}

std::size_t bulk_in(const Items& items) {
  std::size_t bulk = 0;
  std::visit(
      [&](const auto& reports) {
        if constexpr (requires { fleet::bulk_of(reports.front()); }) {
          for (const auto& report : reports) bulk += fleet::bulk_of(report);
        }
      },
      items);
  return bulk;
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

// Seeing them again would change nothing. The last stays, to tell how far back the page reaches.
template <typename Report, typename IsOver>
void drop_what_is_over(Items& items, IsOver is_over) {
  auto* reports = std::get_if<std::vector<Report>>(&items);
  if (!reports || reports->empty()) return;
  reports->erase(std::remove_if(reports->begin(), reports->end() - 1, is_over), reports->end() - 1);
  reports->shrink_to_fit();
}

bool is_redirect(int status) { return holds(std::initializer_list<int>{301, 302, 303, 307, 308}, status); }

}  // namespace

http::Headers api_headers(const std::string& token) {
  return {{"Accept", "application/vnd.github+json"},
          {"Authorization", "Bearer " + token},
          {"X-GitHub-Api-Version", "2022-11-28"}};
}

Fetch::Fetch(const Access& access, Endpoint endpoint, Query query, Cache cache)
    : access_(access), endpoint_(endpoint), query_(std::move(query)), cache_(std::move(cache)) {
  if (cache_.page_size > 0 && cache_.small_reads_left-- == 0) cache_.page_size = 0;
  if (!query_.is_kept) cache_ = {.page_size = query_.page_size};
  start_over();
  if (!query_.step_log.empty()) url_ = access_.api_url + query_.step_log;
}

http::Request Fetch::request() const {
  if (endpoint_ == Endpoint::log_end) {
    http::Request request{.url = url_, .enough_bytes = LogTail::most_bytes};
    if (at_api_) request.headers = api_headers(access_.token);
    if (redirects_ > 0) request.headers.emplace_back("Range", tail_.range());
    return request;
  }
  if (!at_api_) {
    return {.url = url_,
            .headers = {{"Range", fmt::format("bytes=0-{}", log_head_bytes - 1)}},
            .enough_bytes = log_head_bytes};
  }
  http::Request request{.url = url_, .headers = api_headers(access_.token)};
  if (endpoint_ == Endpoint::log) request.enough_bytes = log_head_bytes;
  if (const std::string& etag = cache_.pages[page_].etag; !etag.empty()) {
    request.headers.emplace_back("If-None-Match", etag);
  }
  return request;
}

std::optional<Fetch::Outcome> Fetch::take(const http::Result& result) {
  if (const auto* error = std::get_if<http::Error>(&result)) return failure_of(*error);
  const auto& response = std::get<http::Response>(result);
  if (endpoint_ == Endpoint::log_end && (response.status == 200 || response.status == 206))
    return take_log_end(response);
  if (response.status == 200 || (response.status == 206 && !at_api_)) return take_page(response);
  if (response.status == 304 && !cache_.pages[page_].etag.empty()) {
    cache_.pages[page_].changes_in_a_row = 0;
    return go_on();
  }
  if (is_redirect(response.status)) return follow_redirect(response);
  if (response.status == 404 && !query_.step_log.empty()) return turn_to_job_log();
  cache_.pages[page_].moved_to.clear();
  const bool timed_out = response.status == 502 || response.status == 504;
  if (timed_out && try_smaller_pages()) return std::nullopt;
  // The size wasn't the trouble, and the usual pages have their ETags.
  if (before_smaller_pages_) cache_ = std::move(*before_smaller_pages_);
  cache_.timed_out = timed_out;
  return failure_of(response, endpoint_, query_.path, access_.token);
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
  ++entry.changes_in_a_row;
  entry.size = size_of(entry.page.items);
  if (query_.thin) query_.thin(entry.page.items);
  return go_on();
}

std::optional<Fetch::Outcome> Fetch::take_log_end(const http::Response& response) {
  if (!tail_.take(response)) return bad_reply(query_.path, "it is not the part of the log that was asked for");
  const bool is_enough = tail_.has_text() && query_.enough_of_log && query_.enough_of_log(tail_.text());
  if (!query_.step_log.empty() && !is_enough && (tail_.has_text() || tail_.is_whole())) return turn_to_job_log();
  if (!tail_.is_whole() && !is_enough) {
    if (!tail_.is_full()) return std::nullopt;
    return bad_reply(query_.path, "the failed step is too far from the log's end");
  }
  return Listing{std::vector{std::string(tail_.text())}};
}

std::optional<Fetch::Outcome> Fetch::turn_to_job_log() {
  query_.step_log.clear();
  missed_step_log_ = at_api_ = true;
  tail_ = {};
  cache_ = {};
  start_over();
  return std::nullopt;
}

std::optional<Fetch::Outcome> Fetch::follow_redirect(const http::Response& response) {
  const std::string_view location = http::header(response.headers, "Location");
  auto target = link_within_api(location);
  if (!target && (endpoint_ == Endpoint::log || endpoint_ == Endpoint::log_end)) {
    // Logs are kept elsewhere, at a signed address that needs no token. It must be as secure as the API.
    target = http::resolve(url_, location);
    const auto store = target ? http::parse_url(*target) : std::nullopt;
    const bool secure =
        store && (store->origin.tls || (store->origin.address.is_loopback() && access_.api_url.starts_with("http:")));
    if (!secure) return bad_reply(query_.path, "it redirects to an address that is not https");
    at_api_ = false;
  }
  if (!target) return bad_reply(query_.path, "it redirects to another host, which must not get the token");
  if (++redirects_ > most_redirects)
    return bad_reply(query_.path, fmt::format("it redirects in a circle, or more than {} times", most_redirects));
  url_ = *target;
  if (redirects_ == 1 && (response.status == 301 || response.status == 308)) cache_.pages[page_].moved_to = url_;
  return std::nullopt;
}

std::optional<Fetch::Outcome> Fetch::go_on() {
  const Cache::Entry& entry = cache_.pages[page_];
  if (size_of(listing_.items) + entry.size > most_entries) {
    cache_ = {};
    return bad_reply(query_.path, fmt::format("it lists more than {} entries", most_entries));
  }
  bulk_ += bulk_in(entry.page.items);
  if (bulk_ > query_.room_for_bulk) {
    cache_ = {};
    return fleet::Failure{
        fleet::Trouble::bad_reply,
        fmt::format("can't keep the reply for {}: with it, overlong names and labels would take more than {} MiB",
                    http::without_query(query_.path), fleet::most_bulk >> 20),
        "Find the runners or workflows with very long or very many labels, and shorten those."};
  }
  append(listing_.items, entry.page.items);

  // A full last page keeps its ETag when another is added behind it, so a Link that was cached may be out of date.
  const bool full = page_size() > 0 && entry.size >= page_size();
  const auto gathered = static_cast<std::int64_t>(page_ * page_size() + entry.size);
  const bool more =
      entry.size > 0 && (entry.next || (full && entry.page.total_count.value_or(gathered + 1) > gathered));
  if (!more || (query_.enough && query_.enough(entry.page.items))) return finish(!more);

  std::string next = entry.next.value_or(page_url(page_ + 2));
  const auto read = cache_.pages.begin() + static_cast<std::ptrdiff_t>(++page_);
  if (std::ranges::find(cache_.pages.begin(), read, next, &Cache::Entry::url) != read) {
    return bad_reply(query_.path, "its pages link in a circle");
  }
  if (page_ == most_pages) return bad_reply(query_.path, fmt::format("it has more than {} pages", most_pages));
  open_page(std::move(next));
  return std::nullopt;
}

Listing Fetch::finish(bool whole) {
  cache_.pages.resize(page_ + 1);
  cache_.timed_out = false;
  for (Cache::Entry& entry : cache_.pages) {
    drop_what_is_over<fleet::RunReport>(entry.page.items, std::mem_fn(&fleet::RunReport::completed));
    drop_what_is_over<fleet::JobReport>(entry.page.items,
                                        [](const auto& job) { return job.status == fleet::JobStatus::completed; });
  }
  listing_.whole = whole;
  return std::move(listing_);
}

// A large page can fail every time, where smaller ones work. Only for jobs is that common enough to try at once.
bool Fetch::try_smaller_pages() {
  const bool suspect = endpoint_ == Endpoint::jobs || cache_.timed_out;
  if (!suspect || !at_api_ || page_size() <= 10) return false;
  if (!before_smaller_pages_) before_smaller_pages_ = cache_;
  cache_.page_size = page_size() > 30 ? 30 : 10;
  cache_.small_reads_left = reads_with_small_pages;
  start_over();
  return true;
}

std::optional<std::string> Fetch::link_within_api(std::string_view reference) const {
  auto target = http::resolve(url_, reference);
  const auto url = target ? http::parse_url(*target) : std::nullopt;
  if (!url || url->origin != http::parse_url(access_.api_url)->origin) return std::nullopt;
  return target;
}

std::string Fetch::page_url(std::size_t number) const {
  std::string url = access_.api_url + query_.path;
  if (page_size() > 0) url += fmt::format("{}per_page={}", contains(query_.path, "?") ? '&' : '?', page_size());
  if (number > 1) url += fmt::format("&page={}", number);
  return url;
}

std::size_t Fetch::page_size() const { return cache_.page_size > 0 ? cache_.page_size : info(endpoint_).page_size; }

void Fetch::open_page(std::string url) {
  cache_.pages.resize(std::max(cache_.pages.size(), page_ + 1));
  Cache::Entry& entry = cache_.pages[page_];
  // An ETag is of the body alone, so a search that found nothing stays free when its address changes.
  if (entry.url != url && entry.size == 0) entry = {.url = url, .etag = entry.etag, .page = entry.page};
  if (entry.url != url) entry = {.url = std::move(url)};
  url_ = entry.moved_to.empty() ? entry.url : entry.moved_to;
  redirects_ = 0;
}

void Fetch::start_over() {
  page_ = 0;
  listing_ = {};
  bulk_ = 0;
  open_page(page_url(1));
}

}  // namespace runnerwatch::github
