#include "engine/runtime/trouble_log.hpp"

#include <utility>

#include <spdlog/spdlog.h>

namespace tapeline::runtime {

void TroubleLog::review(std::span<const ipc::FeedStatus> feeds) {
  const auto now = std::chrono::steady_clock::now();
  for (const ipc::FeedStatus& feed : feeds) {
    if (feed.rings_set_aside == 0 && feed.counts.rejected() == 0) continue;
    Logged& logged = logged_[feed.name.str()];
    const std::string who = feed.name.empty() ? "an unnamed feed" : "feed '" + feed.name.str() + "'";
    if (std::exchange(logged.rings_set_aside, feed.rings_set_aside) < feed.rings_set_aside) {
      spdlog::error("{}: its ring is corrupt and has been set aside; other feeds go on", who);
    }
    for_each_rejection(feed.counts, [&](Outcome cause, std::uint64_t count) {
      if (count == logged.counts[cause] || now < logged.quiet_until[cause]) return;
      spdlog::warn("{}: {} rejected: {}", who, count - std::exchange(logged.counts[cause], count),
                   describe(cause));
      logged.quiet_until[cause] = now + std::chrono::seconds(10);
    });
  }
}

}  // namespace tapeline::runtime
