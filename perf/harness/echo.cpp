#include "perf/harness/echo.hpp"

#include <boost/interprocess/anonymous_shared_memory.hpp>

namespace tapeline::perf {

Echo::Echo(runtime::Core core)
    : memory_(boost::interprocess::anonymous_shared_memory(sizeof(Lines))),
      process_([&]() -> int { answer_for_ever(core); }) {}

void Echo::answer_for_ever(runtime::Core core) const {
  runtime::run_only_on({&core, 1});
  Lines& shared = lines();
  for (std::uint64_t next = 1;; ++next) {
    while (shared.pings[next % capacity].number.load(std::memory_order_acquire) != next) {
    }
    shared.answers[next % capacity].number.store(next, std::memory_order_release);
  }
}

}  // namespace tapeline::perf
