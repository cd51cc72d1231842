// The floor: the least that any round trip between two processes can cost. One writes a cache line, and
// the other, spinning on it, writes another line back.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include <boost/interprocess/mapped_region.hpp>

#include "engine/runtime/cores.hpp"
#include "ipc/cache.hpp"
#include "tools/cli/child_process.hpp"

namespace tapeline::perf {

class Echo {
 public:
  // Answers on that core, which this process leaves.
  explicit Echo(runtime::Core core);

  cli::ChildProcess& process() { return process_; }

  // How many pings may be on their way at once.
  static constexpr std::uint64_t capacity = 64;

  bool try_ping() {
    if (sent_ - answered_ == capacity) return false;
    ++sent_;
    lines().pings[sent_ % capacity].number.store(sent_, std::memory_order_release);
    return true;
  }

  // Whether the oldest unanswered ping has come back.
  bool poll() {
    const std::uint64_t next = answered_ + 1;
    if (lines().answers[next % capacity].number.load(std::memory_order_acquire) != next) return false;
    answered_ = next;
    return true;
  }

  // For a loop that waits for an answer. Throws Error if none will come.
  void check_alive_now_and_then() {
    if (++waits_ % (1 << 20) == 0) check_alive();
  }

 private:
  struct alignas(apart_bytes) Line {
    std::atomic<std::uint64_t> number;
  };

  // Many lines, because a line's cost depends on where its address puts it on the chip.
  struct Lines {
    std::array<Line, capacity> pings;
    std::array<Line, capacity> answers;
  };

  Lines& lines() const { return *static_cast<Lines*>(memory_.get_address()); }
  void check_alive();
  [[noreturn]] void answer_for_ever(runtime::Core core) const;

  boost::interprocess::mapped_region memory_;
  cli::ChildProcess process_;
  std::uint64_t sent_ = 0;
  std::uint64_t answered_ = 0;
  std::uint64_t waits_ = 0;
};

}  // namespace tapeline::perf
