#include "crypto/crypto.h"

#include <array>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

namespace runnerwatch::crypto {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

const unsigned char* bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL failed");
}

}  // namespace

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
