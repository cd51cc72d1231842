// Waiting between attempts.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace tapeline::forward {

using Clock = std::chrono::steady_clock;
using TakeTurn = std::function<void()>;

// The longest that any wait goes without calling take_turn().
inline constexpr std::chrono::milliseconds turn_length{50};

void pause_until(Clock::time_point end, const TakeTurn& take_turn);

// The failures of one delivery. Each wait is about twice the last, and partly random, so that forwarders
// which failed together do not come back together.
class Backoff {
 public:
  // Tells the cause on standard error, and waits: for `asked` at least, up to an hour.
  void wait_after(std::string_view cause, const TakeTurn& take_turn, std::chrono::seconds asked = {});

  // Tells of the recovery, if there was a failure, and starts afresh.
  void succeed();

 private:
  unsigned failures_ = 0;
};

}  // namespace tapeline::forward
