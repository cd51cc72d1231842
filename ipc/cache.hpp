#pragma once

#include <cstddef>
#include <cstdint>

namespace tapeline {

inline constexpr std::size_t cache_line_bytes = 64;

// Processors fetch lines in pairs, so fields with different writers are kept this far apart.
inline constexpr std::size_t apart_bytes = 2 * cache_line_bytes;

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC deletes a loop that only prefetches
}

// The place may be outside any object.
inline void prefetch_at(const void* address, std::size_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never read
  prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + offset));
}

template <class Object>
void prefetch_whole(const Object& object) {
  for (std::size_t offset = 0; offset < sizeof object; offset += cache_line_bytes)
    prefetch_at(&object, offset);
}

// Also takes the line away from other cores. The builtin would need -mprfchw to do that on x86.
inline void prefetch_for_write(const void* address) {
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace tapeline
