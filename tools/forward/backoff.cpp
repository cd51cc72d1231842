#include "tools/forward/backoff.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include <absl/random/random.h>

#include "tools/output/console.hpp"
#include "tools/output/values.hpp"

namespace tapeline::forward {
namespace {

constexpr double first_wait_s = 0.1;
constexpr double longest_wait_s = 30;
constexpr std::chrono::seconds longest_asked_wait = std::chrono::hours(1);

}  // namespace

void pause_until(Clock::time_point end, const TakeTurn& take_turn) {
  for (take_turn(); Clock::now() < end; take_turn())
    std::this_thread::sleep_until(std::min(end, Clock::now() + turn_length));
}

void Backoff::wait_after(std::string_view cause, const TakeTurn& take_turn, std::chrono::seconds asked) {
  const double most_s = std::min(first_wait_s * std::exp2(failures_++), longest_wait_s);
  const auto wait = std::max<std::chrono::duration<double>>(
      std::chrono::duration<double>(absl::Uniform(absl::BitGen(), most_s / 2, most_s)),
      std::min(asked, longest_asked_wait));
  output::note(fmt::format("{}; trying again in {:.1f} s", cause, wait.count()));
  pause_until(Clock::now() + std::chrono::ceil<Clock::duration>(wait), take_turn);
}

void Backoff::succeed() {
  if (failures_ != 0) output::note("delivered after " + output::counted(failures_, "failed attempt"));
  failures_ = 0;
}

}  // namespace tapeline::forward
