#pragma once

#include <cstddef>

namespace tapeline {

inline constexpr std::size_t cache_line_bytes = 64;

// Processors fetch lines in pairs, so fields with different writers are kept this far apart.
inline constexpr std::size_t apart_bytes = 2 * cache_line_bytes;

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC deletes a loop that only prefetches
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
