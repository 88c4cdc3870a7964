#include "crypto/crypto.h"

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

namespace runnerwatch::crypto {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

const unsigned char* bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL failed");
}

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

Key read_key(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                         BIO_free);
  // OpenSSL would otherwise ask the terminal for an encrypted key's password.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  Key key(PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  ERR_clear_error();
  return key;
}

std::string base64_for_url(std::string_view data) {
  std::string text = base64(data);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

}  // namespace

bool is_rsa_private_key(const std::string& pem) {
  const Key key = read_key(pem);
  return key && EVP_PKEY_is_a(key.get(), "RSA") == 1;
}

std::string jwt_rs256(const std::string& private_key_pem, std::string_view claims) {
  const std::string head = base64_for_url(R"({"alg":"RS256","typ":"JWT"})") + "." + base64_for_url(claims);
  const Key key = read_key(private_key_pem);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  require(key && EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1);
  std::size_t size = EVP_PKEY_get_size(key.get());
  std::string signed_digest(size, '\0');
  require(EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signed_digest.data()), &size, bytes(head),
                         head.size()) == 1);
  return head + "." + base64_for_url(signed_digest.substr(0, size));
}

std::string base64(std::string_view data) {
  std::string text((data.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes(data), static_cast<int>(data.size()));
  return text;
}

std::string sha256_hex(std::string_view data) {
  Digest digest{};
  require(EVP_Digest(data.data(), data.size(), digest.data(), nullptr, EVP_sha256(), nullptr) == 1);
  return hex(digest);
}

std::string signature(std::string_view secret, std::string_view body) {
  Digest digest{};
  require(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), bytes(body), body.size(), digest.data(),
               nullptr) != nullptr);
  return "sha256=" + hex(digest);
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string new_secret() {
  Digest random{};
  require(RAND_bytes(random.data(), random.size()) == 1);
  return hex(random);
}

}  // namespace runnerwatch::crypto
