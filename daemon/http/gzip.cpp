#include "http/gzip.h"

#include <array>
#include <memory>
#include <ranges>

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

namespace runnerwatch::http {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;

using StreamGuard = std::unique_ptr<z_stream, int (*)(z_stream*)>;

z_stream reading(std::string_view input) {
  return {.next_in = reinterpret_cast<const Bytef*>(input.data()), .avail_in = static_cast<uInt>(input.size())};
}

// The last four bytes, lowest first. The sender may lie.
std::size_t claimed_size(std::string_view packed) {
  std::size_t size = 0;
  for (const char byte : packed | std::views::reverse | std::views::take(4))
    size = size << 8 | static_cast<unsigned char>(byte);
  return size;
}

}  // namespace

std::string gzip(std::string_view plain) {
  z_stream stream = reading(plain);
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window_bits, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const StreamGuard guard(&stream, deflateEnd);
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  return packed;
}

std::string gunzip(std::string_view packed, std::size_t limit) {
  z_stream stream = reading(packed);
  if (inflateInit2(&stream, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  const StreamGuard guard(&stream, inflateEnd);
  std::string plain;
  // A string that grows by doubling needs three times the room.
  plain.reserve(std::min(claimed_size(packed), limit));
  std::array<char, 32768> chunk{};
  for (int state = Z_OK; state != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    state = inflate(&stream, Z_NO_FLUSH);
    if (state != Z_OK && state != Z_STREAM_END) throw GzipError("its gzip data is damaged or cut short");
    if (stream.total_out > limit) throw GzipError(fmt::format("it unpacks to more than {} MiB", limit >> 20));
    plain.append(chunk.data(), chunk.size() - stream.avail_out);
  }
  return plain;
}

}  // namespace runnerwatch::http
