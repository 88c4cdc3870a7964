#include "github/api/fetch.h"

#include <fmt/format.h>

#include "support/catch.h"

namespace runnerwatch::github {
namespace {

const Access options{.api_url = "https://ghes.test/api/v3", .token = "t0ken"};
const std::string first_page = "https://ghes.test/api/v3/orgs/acme/repos?per_page=100";

Fetch fetch_repos(Cache cache = {}) { return {options, Endpoint::repos, {"/orgs/acme/repos"}, std::move(cache)}; }

http::Response repos(int count, http::Headers headers = {}) {
  const std::vector<std::string> items(count, R"({"id": 1, "full_name": "acme/app"})");
  return {200, std::move(headers), fmt::format("[{}]", join(items, ","))};
}

http::Headers next(const std::string& url) { return {{"Link", "<" + url + R"(>; rel="next")"}}; }

std::size_t size_of(const std::optional<Fetch::Outcome>& outcome) {
  return std::get<Listing>(outcome.value()).as<fleet::RepoReport>().size();
}

std::string error_of(const std::optional<Fetch::Outcome>& outcome) {
  return std::get<fleet::Failure>(outcome.value()).message;
}

}  // namespace

TEST_CASE("a job's log is read where the step's own is missing, or is another step's") {
  Fetch fetch(options, Endpoint::log_end,
              {.path = "/job/logs",
               .enough_of_log = [](std::string_view tail) { return tail == "the step"; },
               .step_log = "/job/steps/1/logs"},
              {});
  CHECK(fetch.request().url == "https://ghes.test/api/v3/job/steps/1/logs");
  if (GENERATE(false, true)) {
    CHECK_FALSE(fetch.take(http::Response{404}));
  } else {
    CHECK_FALSE(fetch.take(http::Response{302, {{"Location", "https://store.test/1"}}}));
    CHECK_FALSE(fetch.take(http::Response{200, {}, "another step"}));
  }
  CHECK(fetch.missed_step_log());
  CHECK(fetch.request().url == "https://ghes.test/api/v3/job/logs");
  CHECK_FALSE(http::header(fetch.request().headers, "Authorization").empty());
  CHECK(std::holds_alternative<Listing>(fetch.take(http::Response{200, {}, "the step"}).value()));
}

TEST_CASE("pages are followed by their links") {
  Fetch fetch = fetch_repos();
  CHECK(fetch.request().url == first_page);
  CHECK_FALSE(fetch.take(repos(100, next("https://ghes.test/api/v3/organizations/1/repos?page=2"))));
  CHECK(fetch.request().url == "https://ghes.test/api/v3/organizations/1/repos?page=2");
  CHECK(size_of(fetch.take(repos(5))) == 105);
}

TEST_CASE("an unchanged page comes from the cache, and a page added behind it is still found") {
  Fetch before = fetch_repos();
  before.take(repos(100, {{"ETag", "W/\"a\""}}));
  REQUIRE(size_of(before.take(repos(0))) == 100);

  Fetch after = fetch_repos(before.release_cache());
  CHECK(http::header(after.request().headers, "If-None-Match") == "W/\"a\"");
  CHECK_FALSE(after.take(http::Response{304}));
  CHECK(size_of(after.take(repos(1))) == 101);
}

TEST_CASE("a permanent redirect is followed and remembered") {
  Fetch before = fetch_repos();
  CHECK_FALSE(before.take(http::Response{301, {{"Location", "/api/v3/organizations/1/repos"}}}));
  CHECK(size_of(before.take(repos(2))) == 2);
  CHECK(fetch_repos(before.release_cache()).request().url == "https://ghes.test/api/v3/organizations/1/repos");
}

TEST_CASE("the token never leaves the API's origin") {
  const std::string elsewhere = GENERATE("https://evil.test/x", "http://ghes.test/x", "https://ghes.test:444/x",
                                         "//evil.test/x", "https://ghes.test@evil.test/x");
  CHECK_CONTAINS(error_of(fetch_repos().take(http::Response{302, {{"Location", elsewhere}}})), "another host");
  CHECK_CONTAINS(error_of(fetch_repos().take(repos(1, next(elsewhere)))), "another host");
}

TEST_CASE("links and redirects that loop are failed reads") {
  CHECK_CONTAINS(error_of(fetch_repos().take(repos(1, next(first_page)))), "in a circle");
  Fetch fetch = fetch_repos();
  std::optional<Fetch::Outcome> outcome;
  for (int hop = 0; hop < 10 && !outcome; ++hop) outcome = fetch.take(http::Response{302, {{"Location", first_page}}});
  CHECK_CONTAINS(error_of(outcome), "in a circle");
}

TEST_CASE("a page of jobs that gives 502 is asked for in smaller ones") {
  Fetch fetch(options, Endpoint::jobs, {"/jobs"}, {});
  CHECK_FALSE(fetch.take(http::Response{502}));
  CHECK(fetch.request().url.ends_with("per_page=30"));
  CHECK_FALSE(fetch.take(http::Response{502}));
  CHECK(fetch.request().url.ends_with("per_page=10"));
  CHECK_CONTAINS(error_of(fetch.take(http::Response{502})), "502");
}

TEST_CASE("an error that repeats the token is not quoted") {
  CHECK_LACKS(error_of(fetch_repos().take(http::Response{400, {}, R"({"message": "bad header Bearer t0ken"})"})),
              "t0ken");
}

}  // namespace runnerwatch::github
