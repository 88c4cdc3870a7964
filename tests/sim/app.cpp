#include "sim/app.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "base/text.h"

namespace runnerwatch::sim {
namespace {

namespace json = boost::json;

bool has_valid_claims(const http::Request& request, Time now) {
  const auto parts = split(http::header(request.headers, "Authorization"), '.');
  if (parts.size() != 3) return false;
  const json::value claims = json::parse(decode_base64url(parts[1]));
  const auto seconds = static_cast<std::int64_t>(unix_seconds(now));
  const std::int64_t expires = claims.at("exp").as_int64();
  return claims.at("iss") == "1234" && claims.at("iat").as_int64() <= seconds && seconds < expires &&
         expires <= seconds + 600;
}

}  // namespace

std::string new_app_key() {
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(EVP_RSA_gen(2048), EVP_PKEY_free);
  const std::unique_ptr<BIO, int (*)(BIO*)> text(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_PrivateKey(text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  std::string pem(BIO_ctrl_pending(text.get()), '\0');
  BIO_read(text.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

std::string decode_base64url(std::string text) {
  const std::size_t size = text.size() * 3 / 4;
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  std::string bytes(text.size(), '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), reinterpret_cast<const unsigned char*>(text.data()),
                  static_cast<int>(text.size()));
  return bytes.substr(0, size);
}

http::Response App::answer(const http::Request& request, const Target& target, Time now) {
  if (target.path.starts_with("/app-manifests/")) {
    if (request.method != "POST" ||
        target.path != "/app-manifests/" + std::exchange(manifest_code, "used") + "/conversions")
      return error_reply(404, "Not Found");
    return {201,
            {},
            json::serialize(json::object{{"id", 1234},
                                         {"pem", new_app_key()},
                                         {"webhook_secret", nullptr},
                                         {"html_url", "https://github.test/apps/runnerwatch-acme"}})};
  }
  if (!has_valid_claims(request, now)) return error_reply(401, "A JSON web token could not be decoded");
  last_web_token = http::header(request.headers, "Authorization").substr(7);
  if (request.method == "POST" && installed && target.path == "/app/installations/77/access_tokens") {
    const std::string token = fmt::format("ghs_{}_{}", now.time_since_epoch().count(), tokens.size());
    tokens[token] = std::chrono::floor<std::chrono::seconds>(now + token_life);
    return {201, {}, json::serialize(json::object{{"token", token}, {"expires_at", iso_time(tokens[token])}})};
  }
  if (target.path != "/app/installations") return error_reply(404, "Not Found");
  const int size = std::stoi(target.query.at("per_page"));
  const int first = (std::stoi(target.query.at("page")) - 1) * size;
  json::array list;
  for (int n = first; n < std::min(first + size, other_installations + (installed ? 1 : 0)); ++n) {
    const bool ours = n == other_installations;
    list.push_back(
        json::object{{"id", ours ? 77 : 100 + n}, {"account", json::object{{"login", ours ? "Acme" : "other"}}}});
  }
  return {200, {}, json::serialize(list)};
}

}  // namespace runnerwatch::sim
