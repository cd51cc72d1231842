// A series of trades in which every field follows from the trade's number, so that an alert shows whether
// a trade was lost, repeated or torn.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <tapeline/tapeline.hpp>

#include "ipc/time_units.hpp"

namespace tapeline::testing {

inline constexpr std::int64_t midnight_ns = 19'000 * day_ns;  // 2022-01-08

// At this quantile each numbered trade is an alert.
inline constexpr const char* lowest_quantile = "0.000000001";

// Of every size, so that trades and alerts take varying numbers of slots.
inline std::string user_id_for(std::uint64_t number) {
  std::string user_id(number * 7 % (max_user_id_bytes + 1), static_cast<char>('a' + number % 26));
  return user_id;
}

inline Trade numbered_trade(Asset asset, std::uint64_t number, std::string_view user_id = {}) {
  return {midnight_ns + static_cast<std::int64_t>(number),
          asset,
          static_cast<double>(number),
          static_cast<double>(1 + number % 4),
          user_id,
          number};
}

// The numbers from `begin` up to, but not including, `end`.
inline void publish_numbered(Producer& producer, std::string_view asset, std::uint64_t begin,
                             std::uint64_t end) {
  const Asset handle = producer.asset(asset);
  for (std::uint64_t number = begin; number < end; ++number) {
    producer.publish(numbered_trade(handle, number, user_id_for(number)));
  }
}

// Follows the alerts of numbered trades, each asset counting from 0.
struct AlertAudit {
  std::uint64_t received = 0;
  std::uint64_t skipped = 0;  // numbers that were jumped over
  std::uint64_t faults = 0;   // alerts that were torn, repeated or out of order
  std::map<std::string, std::uint64_t> next_number;

  void note(const Alert& alert) {
    const std::uint64_t number = alert.trade_id.value_or(0);
    const Trade trade = numbered_trade({}, number);
    std::uint64_t& expected = next_number[alert.asset.str()];
    ++received;
    if (number < expected || alert.time_ns != trade.time_ns || alert.price != trade.price ||
        alert.amount != trade.amount || alert.user_id != user_id_for(number)) {
      ++faults;
      return;
    }
    skipped += number - expected;
    expected = number + 1;
  }

  void drain(Subscriber<Alert>& alerts) {
    while (const auto alert = alerts.poll()) note(*alert);
  }

  bool is_clean() const { return skipped == 0 && faults == 0; }
};

}  // namespace tapeline::testing
