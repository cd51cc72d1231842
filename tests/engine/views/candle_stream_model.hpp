// The model of when one asset's candles of one interval are published. It forgets nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/model/clock_walk.hpp"

namespace tapeline::testing {

class CandleStreamModel {
 public:
  using Publication = std::pair<std::int64_t, std::uint32_t>;  // start and revision

  CandleStreamModel(const views::CandleSettings& view, const views::Interval& interval, const Records& all)
      : view_(view),
        length_ns_(usual_length_ns(interval)),
        calendar_(ClockWalk::over(all, view.tz, view.offset_ns, interval)) {}

  void add(const Record& record) {
    if (!record.price) return;
    time_ns_ = std::max(time_ns_, record.time_ns);
    close_up_to(time_ns_);
    const Period period = calendar_.bucket_of(record.time_ns);
    if (period.end_ns <= time_ns_ - view_.lateness_ns) return;

    in_time.push_back(record);
    State& candle = candles_.try_emplace(period.start_ns, State{period.end_ns}).first->second;
    if (!amend(candle, record)) return;
    if (candle.closed || period.end_ns <= time_ns_) publish(period.start_ns, candle);
  }

  void pass_silence(std::int64_t time_ns) { close_up_to(time_ns - view_.grace_ns); }

  // A candle whose only bar is replaced by one too long for it has no last word.
  bool is_empty(std::int64_t start_ns) const { return candles_.at(start_ns).empty(); }

  std::vector<Publication> publications;
  Records in_time;  // those that were not too late

 private:
  using BarValues = std::tuple<std::int64_t, double, double, double, double, double>;

  struct State {
    std::int64_t end_ns = 0;
    std::map<std::int64_t, BarValues> bars;
    bool has_trades = false;
    bool used = false;
    bool closed = false;
    std::uint32_t next_revision = 0;

    bool empty() const { return bars.empty() && !has_trades; }
  };

  // Returns whether the record made a difference.
  bool amend(State& candle, const Record& record) const {
    if (!record.bar) return candle.used = candle.has_trades = true;
    const auto [length_ns, open, high, low] = *record.bar;
    if (length_ns > length_ns_) return candle.bars.erase(record.time_ns) != 0;
    const BarValues values{length_ns, open, high, low, *record.price, *record.amount};
    candle.used = true;
    return std::exchange(candle.bars[record.time_ns], values) != values;
  }

  void close_up_to(std::int64_t time_ns) {
    for (auto& [start_ns, candle] : candles_) {
      if (candle.used && !candle.closed && candle.end_ns <= time_ns) publish(start_ns, candle);
    }
  }

  void publish(std::int64_t start_ns, State& candle) {
    candle.closed = true;
    if (!candle.empty()) publications.emplace_back(start_ns, candle.next_revision++);
  }

  views::CandleSettings view_;
  std::int64_t length_ns_;
  ClockWalk calendar_;
  std::int64_t time_ns_ = INT64_MIN;
  std::map<std::int64_t, State> candles_;
};

}  // namespace tapeline::testing
