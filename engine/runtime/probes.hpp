// USDT probes, for perf and bpftrace. Each is one no-op instruction until a tracer attaches.
// Each must end up in only one place in the program, or perf attaches to the first alone.
#pragma once

#include <sys/sdt.h>

#include <cstdint>

namespace tapeline::runtime::probe {

inline void batch_start(std::uint32_t feed, std::uint32_t rows) {
  DTRACE_PROBE2(tapeline, batch_start, feed, rows);
}
inline void lone_trade(std::uint32_t feed) { DTRACE_PROBE1(tapeline, lone_trade, feed); }
inline void detection() { DTRACE_PROBE(tapeline, detection); }
inline void publication(std::uint64_t seq) { DTRACE_PROBE1(tapeline, publication, seq); }

}  // namespace tapeline::runtime::probe
