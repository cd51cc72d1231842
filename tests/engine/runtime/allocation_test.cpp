// A program of its own, because it replaces operator new.
#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/engine/runtime/test_engine.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch_directory.hpp"

namespace {

std::atomic<std::uint64_t> shard_allocations{0};

void* allocate(std::size_t size, std::size_t alignment) {
  std::array<char, 16> thread_name{};
  prctl(PR_GET_NAME, thread_name.data());
  if (std::string_view(thread_name.data()) == "tapeline-shard") ++shard_allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0) std::abort();
  return memory;
}

}  // namespace

// Out of line, or the compiler would take free() for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size) { return allocate(size, 1); }
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(size, 1);
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace tapeline::testing {
namespace {

TEST_CASE("a shard allocates nothing while it serves a steady market") {
  const ScratchDirectory scratch;
  TestEngine engine;
  if (GENERATE(false, true)) engine.store_in(scratch.path("data"));
  engine.start(config_with({{"intervals", "1m"}}));
  auto alerts = engine.subscriber<Alert>();
  auto candles = engine.subscriber<Candle>({}, true);
  auto averages = engine.subscriber<Average>();
  Producer producer = engine.producer("desk");
  const Asset asset = producer.asset("X");
  std::uint64_t number = 0;
  const auto trade_for_hours = [&](std::uint64_t hours) {
    for (const std::uint64_t end = number + hours * 3'600; number < end; ++number) {
      const std::string user_id = user_id_for(number);
      Trade trade = numbered_trade(asset, number, user_id);
      trade.time_ns += static_cast<std::int64_t>(number) * second_ns;
      producer.publish(trade);
    }
    while (next(averages).version != number) continue;
  };

  // Long enough to meet the silence watch, and to fill the recent ids and the candles kept for late trades.
  for (int hour = 0; hour < 4; ++hour) {
    trade_for_hours(1);
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
  }
  const std::uint64_t while_warming = shard_allocations.exchange(0);
  trade_for_hours(16);
  CHECK(while_warming > 0);
  CHECK(shard_allocations == 0);
  CHECK((alerts.poll() && candles.poll()));
}

}  // namespace
}  // namespace tapeline::testing
