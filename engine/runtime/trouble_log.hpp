#pragma once

#include <chrono>
#include <map>
#include <span>
#include <string>

#include "ipc/status.hpp"

namespace tapeline::runtime {

// Logs rejections and corrupt rings from the feeds' counters, since a shard's thread cannot.
// Each cause is logged at once, and then at most every ten seconds for each feed.
class TroubleLog {
 public:
  // What is counted already is not logged.
  explicit TroubleLog(std::span<const ipc::FeedStatus> feeds) {
    for (const ipc::FeedStatus& feed : feeds) logged_[feed.name.str()].counts = feed.counts;
  }

  void review(std::span<const ipc::FeedStatus> feeds);

 private:
  struct Logged {
    std::uint32_t rings_set_aside = 0;
    Counts counts;
    std::map<Outcome, std::chrono::steady_clock::time_point> quiet_until;
  };

  std::map<std::string, Logged> logged_;
};

}  // namespace tapeline::runtime
