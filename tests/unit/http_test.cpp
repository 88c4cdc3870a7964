#include "http/gzip.h"
#include "http/message.h"
#include "http/url.h"
#include "support/catch.h"

namespace runnerwatch::http {

TEST_CASE("an origin is its scheme, host and port") {
  const Origin api = parse_url("https://api.example.com/a")->origin;
  CHECK(parse_url("HTTPS://API.example.com:443/b?c")->origin == api);
  CHECK(parse_url("http://api.example.com:443")->origin != api);
  CHECK(parse_url("https://api.example.com:8443")->origin != api);
  CHECK(parse_url("http://[::1]:8080")->origin.authority() == "[::1]:8080");
  for (const char* bad : {"api.example.com", "ftp://host", "https://user:password@host", "https://",
                          "https://host:70000", "https://a b"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_url(bad));
  }
}

TEST_CASE("only loopback addresses count as loopback") {
  for (const char* local : {"127.0.0.1:1", "127.9.9.9:1", "localhost:1", "[::1]:1"})
    CHECK(parse_address(local)->is_loopback());
  for (const char* other : {"127.example.com:1", "0.0.0.0:1", "localhost.example.com:1"})
    CHECK_FALSE(parse_address(other)->is_loopback());
}

TEST_CASE("names can't change a path's meaning") { CHECK(encode_path("acme/a b?c#d") == "acme/a%20b%3Fc%23d"); }

TEST_CASE("the next page is found among the other links") {
  CHECK(next_link({200, {{"link", R"(<https://h/?page=1>; rel="prev", <https://h/?a=1,2&page=3>; rel="next")"}}}) ==
        "https://h/?a=1,2&page=3");
  CHECK_FALSE(next_link({200, {{"Link", R"(<https://h/?page=1>; rel="first")"}}}));
  CHECK_FALSE(next_link({200, {{"Link", "<unfinished"}}}));
}

TEST_CASE("Retry-After is seconds or a date, and at most an hour") {
  const Time now = *parse_iso_time("2026-12-25T09:00:00Z");
  CHECK(retry_after({429, {{"Retry-After", "7"}}}, now) == 7s);
  CHECK(retry_after({429, {{"Retry-After", "Fri, 25 Dec 2026 09:02:00 GMT"}}}, now) == 2min);
  CHECK(retry_after({429, {{"Retry-After", "999999"}}}, now) == 1h);
  CHECK_FALSE(retry_after({429, {{"Retry-After", "soon"}}}, now));
}

TEST_CASE("gzip is unpacked only when it is whole and within the limit") {
  const std::string plain(100'000, 'x');
  const std::string packed = gzip(plain);
  CHECK(gunzip(packed, plain.size()) == plain);
  CHECK_THROWS_AS(gunzip(packed, plain.size() - 1), GzipError);
  CHECK_THROWS_AS(gunzip(packed.substr(0, packed.size() - 4), plain.size()), GzipError);
  CHECK_THROWS_AS(gunzip("plain", 100), GzipError);
}

TEST_CASE("gzip is unpacked into the room that it needs, and a false size is refused") {
  const std::string packed = gzip(std::string(300'000, 'x'));
  CHECK(gunzip(packed, 1 << 20).capacity() == 300'000);
  for (const char byte : {'\x00', '\xff'})
    CHECK_THROWS_AS(gunzip(packed.substr(0, packed.size() - 4) + std::string(4, byte), 1 << 20), GzipError);
}

}  // namespace runnerwatch::http
