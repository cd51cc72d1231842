// A vector for millions of plain values. Most of the time that std::vector takes over those goes into page
// faults and copying; this one has huge pages, and grows by moving them.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace tapeline::backtest {

template <class Value>
class LargeArray {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  LargeArray() = default;
  LargeArray(LargeArray&& other) noexcept { swap(other); }
  LargeArray& operator=(LargeArray&&) = delete;
  ~LargeArray() {
    if (values_ != nullptr) munmap(values_, capacity_ * sizeof(Value));
  }

  void swap(LargeArray& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Value& push_back(const Value& value) {
    resize(size_ + 1);
    return values_[size_ - 1] = value;
  }

  // Values that it has never held are zero.
  void resize(std::size_t size) {
    if (size > capacity_) [[unlikely]]
      reserve(std::max({size, 4 * capacity_, least_capacity}));  // pages cost nothing until they are used
    size_ = size;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Value* begin() const { return values_; }
  Value* end() const { return values_ + size_; }
  Value& operator[](std::size_t index) const { return values_[index]; }

 private:
  static constexpr std::size_t least_capacity = 4096;
  static constexpr std::size_t huge_from_bytes = 4 << 20;

  [[gnu::noinline]] void reserve(std::size_t capacity) {
    const std::size_t bytes = capacity * sizeof(Value);
    void* const start = values_ != nullptr ? mremap(values_, capacity_ * sizeof(Value), bytes, MREMAP_MAYMOVE)
                                           : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    if (bytes >= huge_from_bytes) madvise(start, bytes, MADV_HUGEPAGE);
    values_ = static_cast<Value*>(start);
    capacity_ = capacity;
  }

  Value* values_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace tapeline::backtest
