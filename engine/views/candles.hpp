// The candle views. For each asset and series they hold the newest candle, and the closed ones that a
// late record may still amend.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/views/block.hpp"
#include "engine/views/calendar.hpp"
#include "engine/views/catalog.hpp"
#include "engine/views/sink.hpp"
#include "engine/views/timeline.hpp"
#include "ipc/archive.hpp"

namespace tapeline::views {

// One interval of one candle view.
struct Series {
  Name view;
  BucketFinder buckets;
  std::int64_t nominal_ns;
  std::int64_t grace_ns;
  std::int64_t lateness_ns;

  bool takes(const auto& bar) const { return bar.length_ns <= nominal_ns; }
};

// Fills in the start and the numbers.
void describe(const CandleParts& parts, Candle& candle);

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
  std::int64_t time_of(std::uint32_t asset) const { return runs_[asset].trades.close_ns; }
  // The earliest time for which a silence entry would close one of its candles.
  std::int64_t next_silent_close_ns(std::uint32_t asset) const;

  struct Image;
  void freeze(std::uint32_t asset, Image& image) const;
  void load(std::uint32_t asset, ArchiveReader in, std::span<const CandleSettings> saved_under);

 private:
  struct State {
    Ohlcv trades;
    Span span{INT64_MIN, INT64_MIN};
    std::uint32_t times_published = 0;
    bool closed = true;
  };

  // An asset's latest in-order trades, while they fall into the forming candle of every series. They are
  // merged into those when the run ends, so a usual trade costs the same for any number of intervals.
  struct alignas(32) Run {
    std::int64_t until_ns = INT64_MIN;
    Ohlcv trades = Ohlcv::following(earliest_time_ns);  // between runs too, it ends at the asset's time

    bool takes(std::int64_t time_ns) const { return time_ns >= trades.close_ns && time_ns < until_ns; }
  };

  struct Track {
    State newest;
    Timeline<State> earlier;  // oldest first
    // The horizon is never before this. Views with a shorter lateness have let earlier candles go.
    std::int64_t floor_ns = INT64_MIN;

    bool empty() const { return newest.span.end_ns == INT64_MIN; }
  };

  struct HeldBar {
    std::int64_t time_ns;
    std::int64_t length_ns;
    double open;
    double high;
    double low;
    double close;
    double volume;

    static HeldBar of(const Bar& bar) {
      return {bar.time_ns, bar.length_ns, bar.open, bar.high, bar.low, bar.close, bar.volume};
    }
    friend bool operator==(const HeldBar&, const HeldBar&) = default;
  };

  struct Bars {
    Timeline<HeldBar> held;  // those of every candle still held, by time
    // Old ones are forgotten when there are this many. It is saved, as it decides which repeats are noticed.
    std::size_t room = 0;
  };

  struct Place {
    std::uint32_t asset;
    std::uint32_t series;
  };

  Track& track_at(Place place) { return tracks_[place.asset * series_.size() + place.series]; }
  const Track& track_at(Place place) const { return tracks_[place.asset * series_.size() + place.series]; }

  void prefetch_batch(const Block& block, Rows rows);
  void prefetch_asset(std::uint32_t asset) const;
  void add_trade_slowly(std::uint32_t asset, std::int64_t time_ns, double price, double volume, Sink& sink);
  void end_run(std::uint32_t asset);
  void start_run(std::uint32_t asset, std::int64_t asset_time_ns);
  // Only between runs.
  void set_time(std::uint32_t asset, std::int64_t time_ns) { runs_[asset].trades.close_ns = time_ns; }
  Timeline<HeldBar>& room_for_bar(std::uint32_t asset);
  void unite_bars(std::uint32_t asset, const Image& saved);
  void add_newest_bar(const Block& block, std::uint32_t row, Sink& sink);
  void add_older_bar(const Bar& bar, Sink& sink);
  void amend_with_bar(Place place, std::int64_t time_ns, bool is_taken, Sink& sink);
  void close_in_silence(std::uint32_t asset, std::int64_t time_ns, Sink& sink);

  void close_if_past(Place place, std::int64_t asset_time_ns, Sink& sink);
  // Candles that end at or before it can no longer be amended.
  std::int64_t horizon_of(Place place, std::int64_t asset_time_ns) const {
    return std::max(asset_time_ns - series_[place.series].lateness_ns, track_at(place).floor_ns);
  }
  bool is_stale(Place place, std::int64_t time_ns, std::int64_t asset_time_ns);
  bool is_stale_in_every_series(std::uint32_t asset, std::int64_t time_ns, std::int64_t asset_time_ns);
  State* state_for(Place place, std::int64_t time_ns, std::int64_t asset_time_ns);
  void forget_old_bars(std::uint32_t asset);

  CandleKey key_of(Place place, std::int64_t time_ns);
  CandleParts parts_of(Place place, const State& state) const;
  void publish(Place place, State& state, Sink& sink);

  const Catalog* catalog_;
  std::vector<CandleSettings> settings_;
  std::vector<Series> series_;
  std::vector<Run> runs_;                  // by asset
  std::vector<Track> tracks_;              // by asset, then series
  std::vector<Bars> bars_;                 // by asset
  Block::Column<std::uint32_t> ending_{};  // for prefetch_batch()
};

struct Candles::Image {
  struct Track {
    std::int64_t usual_horizon_ns = 0;  // by lateness alone
    std::int64_t horizon_ns = 0;
    Timeline<State>::Copy states;  // the newest too
  };

  void write(ArchiveWriter& out) const;
  void read(ArchiveReader in, std::uint32_t asset, std::span<const CandleSettings> saved_under);
  void clear();

  Run run;
  std::vector<Track> tracks;  // by series
  Timeline<HeldBar>::Copy bars;
  std::size_t bar_room = 0;
};

}  // namespace tapeline::views
