#pragma once

#include <string>
#include <string_view>

namespace runnerwatch::crypto {

std::string sha256_hex(std::string_view data);
// Enough to tell that a secret has changed, and safe to store.
inline std::string short_hash(std::string_view data) { return sha256_hex(data).substr(0, 8); }

// "sha256=" and the hex HMAC, as GitHub signs its webhooks.
std::string signature(std::string_view secret, std::string_view body);

// In a time that tells nothing of where they differ.
bool same_secret(std::string_view left, std::string_view right);

bool is_rsa_private_key(const std::string& pem);
// A JSON web token with these claims.
std::string jwt_rs256(const std::string& private_key_pem, std::string_view claims);

std::string base64(std::string_view data);

// 256 random bits, in hex.
std::string new_secret();

}  // namespace runnerwatch::crypto
