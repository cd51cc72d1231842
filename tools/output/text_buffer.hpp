#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

namespace tapeline::output {

// Text that is written in place: ask for room, write there, and say where that ended.
class TextBuffer {
 public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;
  ~TextBuffer() = default;

  char* room(std::size_t size) {
    if (static_cast<std::size_t>(limit_ - end_) < size) [[unlikely]]
      grow(size);
    return end_;
  }
  void end_at(char* end) { end_ = end; }
  void append(std::string_view text) { end_at(std::copy(text.begin(), text.end(), room(text.size()))); }
  void clear() { end_ = bytes_.data(); }

  std::string_view view() const { return {bytes_.data(), end_}; }
  std::size_t size() const { return view().size(); }

  void swap(TextBuffer& other) noexcept {
    bytes_.swap(other.bytes_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t more) {
    const std::size_t used = size();
    bytes_.resize(std::bit_ceil(used + more));
    end_ = bytes_.data() + used;
    limit_ = bytes_.data() + bytes_.size();
  }

  std::vector<char> bytes_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace tapeline::output
