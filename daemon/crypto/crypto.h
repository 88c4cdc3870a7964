#pragma once

#include <string>
#include <string_view>

namespace runnerwatch::crypto {

std::string sha256_hex(std::string_view data);

// "sha256=" and the hex HMAC, as GitHub signs its webhooks.
std::string signature(std::string_view secret, std::string_view body);

// In a time that tells nothing of where they differ.
bool same_secret(std::string_view left, std::string_view right);

// 256 random bits, in hex.
std::string new_secret();

}  // namespace runnerwatch::crypto
