// Streams of bits, lowest first, that are long enough for one group of integers.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "ipc/archive.hpp"

namespace tapeline::store {

inline constexpr std::size_t max_stream_bytes = 256 * 65 / 8;
// The padding lets both ends move whole words.
using BitBuffer = std::array<char, max_stream_bytes + 16>;

// What fits in a word beside the bits of an unfinished byte.
inline constexpr unsigned bits_at_once = 56;

class BitWriter {
 public:
  explicit BitWriter(BitBuffer& buffer) : start_(buffer.data()), next_(start_) {}

  // The value must fit in the width, which may be up to 64.
  void put(std::uint64_t value, unsigned width) {
    if (width > bits_at_once) [[unlikely]] {
      put_short(value & UINT32_MAX, 32);
      put_short(value >> 32, width - 32);
    } else {
      put_short(value, width);
    }
  }

  // Up to 64 zeros, and a one.
  void put_unary(unsigned zeros) {
    if (zeros >= bits_at_once) [[unlikely]] {
      put_short(0, 32);
      zeros -= 32;
    }
    put_short(std::uint64_t{1} << zeros, zeros + 1);
  }

  std::string_view bytes() const { return {start_, next_ + (pending_width_ > 0 ? 1 : 0)}; }

 private:
  void put_short(std::uint64_t value, unsigned width) {
    pending_ |= value << pending_width_;
    pending_width_ += width;
    std::memcpy(next_, &pending_, sizeof pending_);
    next_ += pending_width_ / 8;
    pending_ >>= pending_width_ & ~7U;
    pending_width_ %= 8;
  }

  char* start_;
  char* next_;
  std::uint64_t pending_ = 0;
  unsigned pending_width_ = 0;
};

// Whoever uses it takes no more bits than it was given.
class BitReader {
 public:
  BitReader(std::string_view bytes, BitBuffer& buffer) : start_(buffer.data()) {
    require(bytes.size() <= max_stream_bytes, "a stream of bits is too long");
    bytes.copy(buffer.data(), bytes.size());
    std::memset(&buffer[bytes.size()], 0, buffer.size() - max_stream_bytes);
  }

  std::uint64_t take(unsigned width) {
    if (width > bits_at_once) [[unlikely]] {
      const std::uint64_t low = take_short(32);
      return low | take_short(width - 32) << 32;
    }
    return take_short(width);
  }

 private:
  std::uint64_t take_short(unsigned width) {
    std::uint64_t word = 0;
    std::memcpy(&word, start_ + position_ / 8, sizeof word);
    word >>= position_ % 8;
    position_ += width;
    return word & ((std::uint64_t{1} << width) - 1);
  }

  const char* start_;
  std::size_t position_ = 0;
};

}  // namespace tapeline::store
