#include "perf/harness/echo.hpp"

#include <boost/interprocess/anonymous_shared_memory.hpp>

#include "perf/harness/interruption.hpp"

namespace tapeline::perf {

Echo::Echo(runtime::Core core)
    : memory_(boost::interprocess::anonymous_shared_memory(sizeof(Lines))),
      process_([&]() -> int { answer_for_ever(core); }) {
  runtime::run_only_on(runtime::cores_other_than({&core, 1}));
}

void Echo::check_alive() {
  check_not_interrupted();
  if (process_.poll()) throw Error("the process that answers for the floor has ended");
}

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
