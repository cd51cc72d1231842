// The candle views. For each asset and series they hold the newest candle, and the closed ones that a
// late record may still amend.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <boost/circular_buffer.hpp>

#include "engine/views/block.hpp"
#include "engine/views/calendar.hpp"
#include "engine/views/catalog.hpp"
#include "engine/views/sink.hpp"

namespace tapeline::views {

// One interval of one candle view.
struct Series {
  Name view;
  BucketFinder buckets;
  std::int64_t nominal_ns;
  std::int64_t grace_ns;
  std::int64_t lateness_ns;

  bool takes(const Bar& bar) const { return bar.length_ns <= nominal_ns; }
};

class Candles {
 public:
  Candles(std::span<const CandleSettings> settings, const Catalog& catalog);

  void add_asset();
  void apply(const Block& block, Rows rows, Sink& sink);

  const std::vector<Series>& series() const { return series_; }

  // Fills in all but `shard`, `seq`, `revision` and `closed`.
  void describe(const CandleParts& parts, Candle& candle) const;

  std::optional<CandleParts> forming(std::uint32_t asset, std::uint32_t series) const;

  // The asset's time: that of its newest event.
  std::int64_t time_of(std::uint32_t asset) const;
  // The earliest time for which a silence entry would close one of its candles.
  std::int64_t next_silent_close_ns(std::uint32_t asset) const;

 private:
  struct State {
    Ohlcv trades;
    Span span{INT64_MIN, INT64_MIN};
    std::uint32_t times_published = 0;
    bool closed = true;
  };

  // An asset's latest in-order trades, while they fall into the forming candle of every series. They are
  // merged into those when the run ends, so a usual trade costs the same for any number of intervals.
  struct Run {
    std::int64_t until_ns = INT64_MIN;
    Ohlcv trades;
  };

  struct Track {
    State newest;
    boost::circular_buffer<State> earlier;  // oldest first
  };

  struct Place {
    std::uint32_t asset;
    std::uint32_t series;
  };

  Track& track_at(Place place) { return tracks_[place.asset * series_.size() + place.series]; }
  const Track& track_at(Place place) const { return tracks_[place.asset * series_.size() + place.series]; }

  void prefetch_asset(std::uint32_t asset) const;
  void add_trade_slowly(std::uint32_t asset, std::int64_t time_ns, double price, double volume, Sink& sink);
  void end_run(std::uint32_t asset);
  void start_run(std::uint32_t asset, std::int64_t asset_time_ns);
  void add_bar(const Bar& bar, Sink& sink);
  void close_in_silence(std::uint32_t asset, std::int64_t time_ns, Sink& sink);

  void close_if_past(Place place, std::int64_t asset_time_ns, Sink& sink);
  bool is_stale(Place place, std::int64_t time_ns, std::int64_t asset_time_ns);
  bool is_stale_in_every_series(std::uint32_t asset, std::int64_t time_ns, std::int64_t asset_time_ns);
  State* state_for(Place place, std::int64_t time_ns, std::int64_t asset_time_ns);
  static void forget_old_candles(Track& track, std::int64_t horizon_ns);
  void forget_old_bars(std::uint32_t asset);

  CandleKey key_of(Place place, std::int64_t time_ns);
  CandleParts parts_of(Place place, const State& state) const;
  void publish(Place place, State& state, Sink& sink);

  const Catalog* catalog_;
  std::vector<Series> series_;
  std::vector<Run> runs_;                          // by asset
  std::vector<Track> tracks_;                      // by asset, then series
  std::vector<boost::circular_buffer<Bar>> bars_;  // by asset: those of every candle still held, by time
};

}  // namespace tapeline::views
