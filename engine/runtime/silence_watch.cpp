#include "engine/runtime/silence_watch.hpp"

#include <algorithm>
#include <utility>

namespace tapeline::runtime {

void SilenceWatch::step(const views::Views& views, std::int64_t now_ns, views::BlockWriter& writer) {
  constexpr std::int64_t pass_period_ns = 50 * millisecond_ns;
  constexpr std::int64_t ns_per_asset = 4 * microsecond_ns;  // the pace, however seldom steps come

  const views::Candles& candles = views.candles();
  const std::int64_t elapsed_ns = now_ns - std::exchange(last_step_ns_, now_ns);
  if (candles.series().empty()) return;
  if (next_asset_ == seen_.size()) {
    if (now_ns - pass_started_ns_ < pass_period_ns) return;
    pass_started_ns_ = now_ns;
    next_asset_ = 0;
    seen_.resize(views.catalog().asset_count());
  }

  auto budget = std::clamp<std::int64_t>(elapsed_ns / ns_per_asset, 1, 256);
  for (; budget > 0 && next_asset_ < seen_.size() && writer.has_room(); --budget, ++next_asset_) {
    Seen& seen = seen_[next_asset_];
    if (const std::int64_t time_ns = candles.time_of(next_asset_); time_ns != seen.asset_time_ns) {
      seen = {time_ns, now_ns};
    }
    const std::int64_t quiet_time_ns = seen.asset_time_ns + (now_ns - seen.at_ns);
    if (quiet_time_ns >= candles.next_silent_close_ns(next_asset_))
      writer.add_silence(next_asset_, quiet_time_ns);
  }
}

}  // namespace tapeline::runtime
