#pragma once

#include <cstdint>
#include <string>

#include <fmt/core.h>

#include "feeders/kafka/client.hpp"

namespace tapeline::kafka {

// Reports the first few one by one, and from then on a count and an example every so often.
class BadMessages {
 public:
  explicit BadMessages(Note note) : note_(std::move(note)) {}

  void add(std::string report) {
    latest_ = std::move(report);
    if (++count_ > listed) return;
    note_(latest_);
    reported_ = count_;
  }

  void report_if_due() {
    if (reported_ != count_ && summaries_.allows()) report();
  }

  void report() {
    if (reported_ == count_) return;
    note_(fmt::format("{} more bad, of which the latest is {}", count_ - reported_, latest_));
    reported_ = count_;
  }

  std::uint64_t count() const { return count_; }

 private:
  static constexpr std::uint64_t listed = 10;

  Note note_;
  Throttle summaries_{std::chrono::minutes(1)};
  std::uint64_t count_ = 0;
  std::uint64_t reported_ = 0;
  std::string latest_;
};

}  // namespace tapeline::kafka
