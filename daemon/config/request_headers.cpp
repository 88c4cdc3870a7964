#include "config/sections.h"
#include "crypto/crypto.h"

namespace runnerwatch::config {
namespace {

std::string basic_authorization(const Setting& section) {
  section.expect_keys({"user", "password_file"});
  const auto user = section.find("user");
  const auto file = section.find("password_file");
  if (!user || !file) section.fail("needs user and password_file");
  if (contains(user->text(), ":")) user->fail("can't have a colon");
  return "Basic " + crypto::base64(user->text() + ":" + file->secret());
}

void check_header(const std::string& name, const Setting& value) {
  constexpr std::array ours{"host",       "content-length",  "content-type",     "content-encoding",
                            "connection", "accept-encoding", "transfer-encoding"};
  if (name.empty() || lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
    value.fail("not the name of a header; use letters, digits, - and _");
  if (holds(ours, lower(name))) value.fail("runnerwatch sets this header itself");
  if (value.text().size() > 8192 ||
      std::ranges::any_of(value.text(), [](char each) { return each < ' ' || each > '~'; }))
    value.fail("a header is one line of ASCII, of up to 8 KiB");
}

}  // namespace

http::Headers read_request_headers(const Setting& section) {
  http::Headers headers;
  if (const auto given = section.find("headers")) {
    for (const auto& [name, value] : given->entries()) {
      check_header(name, value);
      if (!http::header(headers, name).empty()) value.fail("duplicate header; keep only one");
      headers.emplace_back(name, value.text());
    }
  }
  const auto authorize = [&](std::string value) {
    if (!http::header(headers, "Authorization").empty())
      section.fail("has more than one of token_file, basic_auth and the header Authorization; keep one");
    headers.emplace_back("Authorization", std::move(value));
  };
  if (const auto basic = section.find("basic_auth")) authorize(basic_authorization(*basic));
  if (const auto file = section.find("token_file")) authorize("Bearer " + file->token());
  return headers;
}

}  // namespace runnerwatch::config
