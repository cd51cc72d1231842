#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tapeline::runtime {

using Core = std::uint32_t;

// Those that the calling thread may run on, in rising order.
std::vector<Core> allowed_cores();

// Throws UsageError, naming the allowed ones.
void check_allowed(std::span<const Core> cores);

// The allowed cores that are not among `taken`, or all allowed ones if that leaves none.
std::vector<Core> cores_other_than(std::span<const Core> taken);

// For the calling thread, and the threads and processes that it starts.
void run_only_on(std::span<const Core> cores);

}  // namespace tapeline::runtime
