#pragma once

#include <cstddef>
#include <span>

namespace tapeline::feeders {

class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  // Waits for one byte at most, and returns how many it got: 0 only at the end. Throws Error.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

}  // namespace tapeline::feeders
