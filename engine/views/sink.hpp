#pragma once

#include <cstdint>

#include <tapeline/results.hpp>

#include "engine/views/finding.hpp"
#include "engine/views/ohlcv.hpp"

namespace tapeline::views {

// Takes the views' results, each the moment that it is known. Override those that matter.
class Sink {
 public:
  virtual ~Sink() = default;

  // The views have decided on an alert, which follows in a few nanoseconds.
  virtual void expect_alert() {}
  // The sink may fill in what only it knows.
  virtual void on_alert(Finding& /*finding*/) {}

  // A candle has closed, or a closed one has been amended.
  virtual void on_candle(const CandleParts& /*parts*/, std::uint32_t /*revision*/) {}

  // A record for a candle that the views no longer hold. Whoever keeps candles must merge the trade in,
  // or aggregate that candle's bars again.
  virtual void on_stale_trade(const CandleKey& /*key*/, const Ohlcv& /*trade*/) {}
  virtual void on_stale_bar(const CandleKey& /*key*/) {}

  // Working out a mean at every change is most of that view's cost, so a sink has to ask for it.
  virtual bool wants_every_average() const { return false; }
  virtual void on_average(const Average& /*average*/) {}
};

}  // namespace tapeline::views
