// Puts values into a message one after another, and takes them out again. Both ends are on one host.
#pragma once

#include <cstring>
#include <string_view>
#include <type_traits>

#include <tapeline/text.hpp>

namespace tapeline::ipc {

class ByteWriter {
 public:
  explicit ByteWriter(char* start) : next_(start) {}

  template <class... Values>
  void put(const Values&... values) {
    static_assert((std::is_trivially_copyable_v<Values> && ...));
    ((std::memcpy(next_, &values, sizeof values), next_ += sizeof values), ...);
  }

  void put_text(std::string_view text) {
    detail::copy_short(next_, text.data(), text.size());
    next_ += text.size();
  }

  char* end() const { return next_; }

 private:
  char* next_;
};

class ByteReader {
 public:
  explicit ByteReader(const char* start) : next_(start) {}

  template <class... Values>
  void get(Values&... values) {
    static_assert((std::is_trivially_copyable_v<Values> && ...));
    ((std::memcpy(&values, next_, sizeof values), next_ += sizeof values), ...);
  }

  template <class Value>
  Value take() {
    Value value;
    get(value);
    return value;
  }

  std::string_view take_text(std::size_t size) {
    next_ += size;
    return {next_ - size, size};
  }

 private:
  const char* next_;
};

}  // namespace tapeline::ipc
