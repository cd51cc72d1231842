// Choices that producers, subscribers and the engine have in common.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

namespace tapeline {

// How to wait when there is nothing to read.
enum class Idle {
  adaptive,  // spin for a second after the last message, then nap for 50 us at a time
  spin,      // never sleep
  sleep,     // nap for 1 ms at a time
};

// How long to wait for an engine that is not running, at first or after one has ended, before throwing
// Error. Without one, for ever.
using EngineTimeout = std::optional<std::chrono::nanoseconds>;

// Runs again and again while a call waits. It may throw, to give up the call; the client stays usable.
using WhileWaiting = std::function<void()>;

}  // namespace tapeline
