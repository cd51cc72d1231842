#include "tools/allocator/heap.hpp"

#ifdef TAPELINE_MIMALLOC
#include <mimalloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#endif

namespace tapeline {

void reserve_heap() {
#ifdef TAPELINE_MIMALLOC
  constexpr std::size_t alignment = std::size_t{64} << 20;
  constexpr std::size_t most_bytes = std::size_t{128} << 30;  // it also limits the number of arenas
  const std::size_t bytes =
      std::min(most_bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / alignment * alignment);
  std::size_t mapped = bytes + alignment;
  void* start =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;  // under a limit on address space, the allocator asks as it goes
  std::align(alignment, bytes, start, mapped);
  // Trades land all over the histograms, so with small pages most would miss the TLB.
  madvise(start, bytes, MADV_HUGEPAGE);
  mi_option_set(mi_option_eager_commit_delay, 0);
  // In pieces, because mimalloc 3 refuses a very large arena.
  constexpr std::size_t piece_bytes = std::size_t{8} << 30;
  for (std::size_t offset = 0; offset < bytes; offset += piece_bytes) {
    if (!mi_manage_os_memory(static_cast<char*>(start) + offset, std::min(piece_bytes, bytes - offset),
                             /*is_committed=*/true, /*is_large=*/true, /*is_zero=*/true, /*numa_node=*/-1))
      break;
  }
#endif
}

}  // namespace tapeline
