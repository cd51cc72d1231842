#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "feeders/files/csv_scanner.hpp"

namespace tapeline::feeders {

// Whole rows of an input. The text ends with a line end, and text_padding_bytes follow it.
class Chunk {
 public:
  Chunk() = default;
  explicit Chunk(std::string_view text) { append(text); }

  std::string_view text() const { return {bytes_.data(), size_}; }

  // To add text: write into room(), then resize().
  std::span<char> room(std::size_t size) {
    if (bytes_.size() < size_ + size + text_padding_bytes) bytes_.resize(size_ + size + text_padding_bytes);
    return {bytes_.data() + size_, size};
  }
  void resize(std::size_t size) { size_ = size; }
  void append(std::string_view text) {
    std::ranges::copy(text, room(text.size()).begin());
    size_ += text.size();
  }

  // The number of the line on which a part of the text starts.
  std::uint64_t line_of(std::string_view part) const {
    const std::string_view before(bytes_.data(), part.data());
    return origin.first_line + find_whole_rows(before, no_separator).lines;
  }

  struct Origin {
    std::uint64_t first_line = 1;
    std::uint64_t offset = 0;        // in the input's text
    std::uint64_t stored_bytes = 0;  // of the file that were read for it
    bool lacked_line_end = false;    // it is the input's last row, and was given one
  } origin;

 private:
  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

class ChunkSource {
 public:
  ChunkSource() = default;
  ChunkSource(const ChunkSource&) = delete;
  ChunkSource& operator=(const ChunkSource&) = delete;
  virtual ~ChunkSource() = default;

  // False at the end. Reuses the chunk's memory.
  virtual bool read(Chunk& chunk) = 0;

  // Reading is little more than a copy: it neither waits nor decompresses.
  virtual bool is_quick() const = 0;

  // Makes a read that waits on a pipe throw. Any thread may call it.
  virtual void interrupt() {}
};

}  // namespace tapeline::feeders
