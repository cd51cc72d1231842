#pragma once

#include <chrono>
#include <thread>

namespace tapeline::testing {

// Only a failing test waits this long.
inline constexpr std::chrono::seconds patience(30);

// Waits for the condition. Returns whether it came true in time.
template <class Condition>
[[nodiscard]] bool eventually(Condition condition, std::chrono::seconds limit = patience) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace tapeline::testing
