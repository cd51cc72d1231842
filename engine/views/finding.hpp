#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <tapeline/results.hpp>

namespace tapeline::views {

// An Alert that only points to its text, so that the text is copied once on the way to a subscriber.
struct Finding {
  std::uint64_t seq;
  std::string_view view;
  std::int64_t time_ns;
  std::string_view asset;
  std::string_view user_id;
  std::optional<std::uint64_t> trade_id;
  std::optional<double> price;
  double amount;
  double threshold;
  std::uint64_t samples;
  std::uint32_t days;
  std::string_view feed;
  std::uint64_t published_ticks;
  std::int64_t published_at_ns;
  std::int64_t detected_at_ns;
  std::uint32_t row;
  std::uint32_t view_index;

  Alert to_alert() const {
    return {0,      seq,       Name(view), time_ns, AssetName(asset), UserId(user_id), trade_id,      price,
            amount, threshold, samples,    days,    Name(feed),       published_at_ns, detected_at_ns};
  }
};

}  // namespace tapeline::views
