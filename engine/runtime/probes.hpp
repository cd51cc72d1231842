// USDT probes, for perf and bpftrace. Each is one no-op instruction until a tracer attaches.
#pragma once

#include <sys/sdt.h>

#include <cstdint>

namespace tapeline::runtime::probe {

inline void batch_start(std::uint32_t feed, std::uint32_t rows) {
  DTRACE_PROBE2(tapeline, batch_start, feed, rows);
}
inline void detection() { DTRACE_PROBE(tapeline, detection); }
inline void publication(std::uint64_t seq) { DTRACE_PROBE1(tapeline, publication, seq); }

}  // namespace tapeline::runtime::probe
