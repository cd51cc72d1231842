// Debian 12's Highway calibrates a timer for its own benchmarks while it is being loaded. That takes 3 ms,
// nearly half of the program's start. It calls this in place of its own, and nothing here uses the answer.
#include <cstdint>

namespace hwy::platform {

std::uint64_t TimerResolution() { return 1; }  // NOLINT(readability-identifier-naming)

}  // namespace hwy::platform
