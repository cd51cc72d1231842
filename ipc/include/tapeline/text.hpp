#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tapeline {

namespace detail {

// For the few bytes of a name, two overlapping moves are quicker than a call to memcpy.
inline void copy_short(char* to, const char* from, std::size_t size) {
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

}  // namespace detail

// A short string held in place, so that a result can be received and kept without allocating.
// Use it as a std::string_view.
template <std::size_t Capacity>
class Text {
  static_assert(Capacity >= 16 && Capacity <= UINT8_MAX);

 public:
  Text() {}  // NOLINT(modernize-use-equals-default): a defaulted constructor would zero the unused bytes
  explicit Text(std::string_view text) { *this = text; }

  Text& operator=(std::string_view text) {
    if (text.size() > Capacity) throw std::length_error("tapeline::Text: the string is too long");
    size_ = static_cast<std::uint8_t>(text.size());
    detail::copy_short(bytes_.data(), text.data(), text.size());
    return *this;
  }

  const char* data() const { return bytes_.data(); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data(), size()}; }
  std::string str() const { return {data(), size()}; }
  operator std::string_view() const { return view(); }

  friend bool operator==(const Text& left, const Text& right) { return left.view() == right.view(); }
  friend bool operator==(const Text& left, std::string_view right) { return left.view() == right; }
  friend std::ostream& operator<<(std::ostream& out, const Text& text) { return out << text.view(); }

 private:
  std::uint8_t size_ = 0;
  std::array<char, Capacity> bytes_;
};

}  // namespace tapeline
