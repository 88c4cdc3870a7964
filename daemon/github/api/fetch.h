#pragma once

#include "fleet/facts/health.h"
#include "github/api/log_tail.h"
#include "github/api/read.h"

namespace runnerwatch::github {

// What a read keeps from one time to the next, so that an unchanged page costs nothing.
struct Cache {
  struct Entry {
    std::string url;
    std::string moved_to;  // By a 301, which is charged each time it is met.
    std::string etag;
    std::optional<std::string> next;
    Page page;             // Once it has been taken in, without the runs and jobs that are over.
    std::size_t size = 0;  // Of the whole page.
    int changes_in_a_row = 0;

    bool is_worth_storing() const { return !etag.empty() && changes_in_a_row < 2; }
  };

  std::vector<Entry> pages;
  std::size_t page_size = 0;  // If it is smaller than usual,
  int small_reads_left = 0;   // for this many more reads.
  bool timed_out = false;     // The last read met a 502 or a 504.
};

// Where requests go, and with what.
struct Access {
  std::string api_url;
  std::string token;
};

http::Headers api_headers(const std::string& token);

// One read from its first request to its last: pages, ETags and redirects. It has no socket.
class Fetch {
 public:
  using Outcome = std::variant<Listing, fleet::Failure>;

  Fetch(const Access& access, Endpoint endpoint, Query query, Cache cache);

  http::Request request() const;
  // Empty while there is another request to send.
  std::optional<Outcome> take(const http::Result& result);

  // False once a log's redirect has led to its store.
  bool at_api() const { return at_api_; }
  // The step's own log was not there, or was not that step's.
  bool missed_step_log() const { return missed_step_log_; }
  Cache release_cache() { return query_.is_kept ? std::move(cache_) : Cache{}; }

 private:
  std::optional<Outcome> take_page(const http::Response& response);
  std::optional<Outcome> take_log_end(const http::Response& response);
  std::optional<Outcome> turn_to_job_log();
  std::optional<Outcome> follow_redirect(const http::Response& response);
  std::optional<Outcome> go_on();
  bool try_smaller_pages();
  Listing finish(bool whole);
  std::optional<std::string> link_within_api(std::string_view reference) const;
  std::string page_url(std::size_t number) const;
  std::size_t page_size() const;
  void open_page(std::string url);
  void start_over();

  const Access& access_;
  Endpoint endpoint_;
  Query query_;
  Cache cache_;
  std::optional<Cache> before_smaller_pages_;
  std::size_t page_ = 0;
  std::string url_;
  int redirects_ = 0;
  bool at_api_ = true;
  Listing listing_;
  std::size_t bulk_ = 0;
  LogTail tail_;
  bool missed_step_log_ = false;
};

}  // namespace runnerwatch::github
