#include "engine/views/candles.hpp"

#include <algorithm>
#include <utility>

#include "engine/views/row_loops.hpp"

namespace tapeline::views {
namespace {

auto starts_before(std::int64_t time_ns) {
  return [time_ns](const auto& bar) { return bar.time_ns < time_ns; };
}

auto ends_by(std::int64_t time_ns) {
  return [time_ns](const auto& state) { return state.span.end_ns <= time_ns; };
}

}  // namespace

Candles::Candles(std::span<const CandleSettings> settings, const Catalog& catalog)
    : catalog_(&catalog), settings_(settings.begin(), settings.end()) {
  for (const CandleSettings& view : settings) {
    const Calendar calendar(view.tz, view.offset_ns);
    for (const Interval& interval : view.intervals) {
      series_.push_back(
          {Name(view.name), {calendar, interval}, interval.nominal_ns(), view.grace_ns, view.lateness_ns});
    }
  }
}

void Candles::add_asset() {
  tracks_.resize(tracks_.size() + series_.size());
  runs_.emplace_back();
  bars_.emplace_back();
}

// Row by row and not series by series, so that the order of candles does not depend on the batching.
void Candles::apply(const Block& block, Rows rows, Sink& sink) {
  if (series_.empty()) return;
  Run* const runs = runs_.data();
  const bool is_prefetched = worth_prefetching(rows, runs_.size());
  if (is_prefetched) prefetch_batch(block, rows);
  for_each_row(
      block, rows,
      [&, runs](std::size_t row) {
        const std::uint32_t asset = block.asset[row];
        if (Run& run = runs[asset]; run.takes(block.time_ns[row])) [[likely]] {
          run.trades.add_newest(block.time_ns[row], block.price[row], block.volume_at(row));
        } else {
          if (!is_prefetched) prefetch_asset(asset);
          add_trade_slowly(asset, block.time_ns[row], block.price[row], block.volume_at(row), sink);
        }
      },
      [&](std::uint32_t row) {
        const std::uint32_t asset = block.asset[row];
        if (block.entry[row] == Entry::silence) close_in_silence(asset, block.time_ns[row], sink);
        if (block.entry[row] != Entry::bar) return;
        block.time_ns[row] > time_of(asset) ? add_newest_bar(block, row, sink)
                                            : add_older_bar(block.bar_at(row), sink);
      });
}

// Each pass fetches what the next one reads. Only an asset whose run ends needs more than that run.
void Candles::prefetch_batch(const Block& block, Rows rows) {
  for_each_priced_asset(block, rows, [&](std::uint32_t asset) { prefetch_whole(runs_[asset]); });
  std::size_t count = 0;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    if (!block.has_price(row)) continue;
    ending_[count] = block.asset[row];
    count += runs_[block.asset[row]].takes(block.time_ns[row]) ? 0 : 1;
  }
  for (const std::uint32_t asset : std::span(ending_).first(count)) prefetch_asset(asset);
  for (const std::uint32_t asset : std::span(ending_).first(count)) {
    for (const Track& track : std::span(&track_at({asset, 0}), series_.size())) track.earlier.prefetch_end();
  }
}

[[gnu::noinline]] void Candles::prefetch_asset(std::uint32_t asset) const {
  for (const Track& track : std::span(&track_at({asset, 0}), series_.size())) prefetch_whole(track);
  prefetch(&bars_[asset]);
  catalog_->prefetch_asset(asset);
}

[[gnu::noinline]] void Candles::add_trade_slowly(std::uint32_t asset, std::int64_t time_ns, double price,
                                                 double volume, Sink& sink) {
  end_run(asset);
  const Ohlcv trade = Ohlcv::of_trade(time_ns, price, volume);
  const std::int64_t asset_time_ns = std::max(time_of(asset), time_ns);
  set_time(asset, asset_time_ns);
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    close_if_past(place, asset_time_ns, sink);
    State* state = state_for(place, time_ns, asset_time_ns);
    if (state == nullptr) {
      sink.on_stale_trade(key_of(place, time_ns), trade);
      continue;
    }
    state->trades.merge(trade);
    if (state->closed) publish(place, *state, sink);
  }
  forget_old_bars(asset);
  start_run(asset, asset_time_ns);
}

void Candles::end_run(std::uint32_t asset) {
  Run& run = runs_[asset];
  if (run.until_ns == INT64_MIN) return;
  for (Track& track : std::span(&track_at({asset, 0}), series_.size())) track.newest.trades.merge(run.trades);
  run = {.trades = Ohlcv::following(run.trades.close_ns)};
}

void Candles::start_run(std::uint32_t asset, std::int64_t asset_time_ns) {
  std::int64_t until_ns = INT64_MAX;
  for (const Track& track : std::span(&track_at({asset, 0}), series_.size())) {
    if (track.newest.closed) return;
    until_ns = std::min(until_ns, track.newest.span.end_ns);
  }
  runs_[asset] = {until_ns, Ohlcv::following(asset_time_ns)};
}

Timeline<Candles::HeldBar>& Candles::room_for_bar(std::uint32_t asset) {
  auto& [held, room] = bars_[asset];
  if (held.size() >= room) forget_old_bars(asset);
  if (held.size() >= room) room = std::max<std::size_t>(2, 2 * held.size());
  return held;
}

[[gnu::noinline]] void Candles::add_newest_bar(const Block& block, std::uint32_t row, Sink& sink) {
  const std::uint32_t asset = block.asset[row];
  end_run(asset);
  Timeline<HeldBar>& held = room_for_bar(asset);
  const HeldBar bar = HeldBar::of(block.bar_at(row));
  held.push_back(bar);
  held.prefetch_end();
  set_time(asset, bar.time_ns);
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    const State& newest = track_at(place).newest;
    if (newest.closed || bar.time_ns >= newest.span.end_ns)
      amend_with_bar(place, bar.time_ns, series_[place.series].takes(bar), sink);
  }
}

[[gnu::noinline]] void Candles::add_older_bar(const Bar& bar, Sink& sink) {
  const std::uint32_t asset = bar.asset.index;
  end_run(asset);
  const auto before = starts_before(bar.time_ns);
  std::optional<HeldBar> replaced;
  if (const HeldBar* held = bars_[asset].held.find(before); held != nullptr && held->time_ns == bar.time_ns) {
    if (*held == HeldBar::of(bar)) return;
    replaced = std::exchange(bars_[asset].held.own(before), HeldBar::of(bar));
  } else if (bar.time_ns == time_of(asset) || !is_stale_in_every_series(asset, bar.time_ns, time_of(asset))) {
    room_for_bar(asset).insert(before, HeldBar::of(bar));
  }
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    const Series& series = series_[place.series];
    amend_with_bar(place, bar.time_ns, series.takes(bar) || (replaced && series.takes(*replaced)), sink);
  }
}

// Once the bar is held. A candle that is still forming needs nothing: its bars are summed when it is read.
void Candles::amend_with_bar(Place place, std::int64_t time_ns, bool is_taken, Sink& sink) {
  const std::int64_t asset_time_ns = time_of(place.asset);
  close_if_past(place, asset_time_ns, sink);
  if (State* state = is_taken ? state_for(place, time_ns, asset_time_ns) : nullptr) {
    if (state->closed) publish(place, *state, sink);
  } else if (time_ns < asset_time_ns && is_stale(place, time_ns, asset_time_ns)) {
    sink.on_stale_bar(key_of(place, time_ns));
  }
}

[[gnu::noinline]] void Candles::close_in_silence(std::uint32_t asset, std::int64_t time_ns, Sink& sink) {
  end_run(asset);
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    close_if_past(place, time_ns - series_[place.series].grace_ns, sink);
  }
}

void Candles::close_if_past(Place place, std::int64_t asset_time_ns, Sink& sink) {
  Track& track = track_at(place);
  if (track.newest.closed || asset_time_ns < track.newest.span.end_ns) return;
  track.newest.closed = true;
  publish(place, track.newest, sink);
}

bool Candles::is_stale(Place place, std::int64_t time_ns, std::int64_t asset_time_ns) {
  return series_[place.series].buckets.bucket_of(time_ns).end_ns <= horizon_of(place, asset_time_ns);
}

bool Candles::is_stale_in_every_series(std::uint32_t asset, std::int64_t time_ns,
                                       std::int64_t asset_time_ns) {
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    if (!is_stale(place, time_ns, asset_time_ns)) return false;
  }
  return true;
}

// Finds or makes the candle that holds the time. Null if it is too late for that one.
Candles::State* Candles::state_for(Place place, std::int64_t time_ns, std::int64_t asset_time_ns) {
  Track& track = track_at(place);
  Series& series = series_[place.series];
  const std::int64_t horizon_ns = horizon_of(place, asset_time_ns);
  const auto unless_stale = [&](State& state) { return state.span.end_ns > horizon_ns ? &state : nullptr; };
  if (track.newest.span.holds(time_ns)) return unless_stale(track.newest);

  auto& earlier = track.earlier;
  if (time_ns < track.newest.span.start_ns) {
    const State* held = earlier.find(ends_by(time_ns));
    if (held != nullptr && held->span.holds(time_ns)) return unless_stale(earlier.own(ends_by(time_ns)));
  }

  const Span span = series.buckets.bucket_of(time_ns);
  if (span.end_ns <= horizon_ns) return nullptr;
  const bool closed = span.end_ns <= asset_time_ns;
  if (time_ns < track.newest.span.start_ns)
    return &earlier.insert(ends_by(time_ns), {.span = span, .closed = closed});

  if (earlier.full()) earlier.drop(ends_by(horizon_ns));  // no sooner: they have left the cache
  if (track.newest.span.end_ns > horizon_ns) earlier.push_back(track.newest);
  earlier.prefetch_end();
  track.newest.trades.count = 0;
  track.newest.span = span;
  track.newest.times_published = 0;
  track.newest.closed = closed;
  return &track.newest;
}

void Candles::forget_old_bars(std::uint32_t asset) {
  auto& bars = bars_[asset].held;
  if (bars.empty()) return;
  const std::int64_t asset_time_ns = time_of(asset);
  std::int64_t oldest_needed_ns = asset_time_ns;
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    Track& track = track_at(place);
    const std::int64_t horizon_ns = horizon_of(place, asset_time_ns);
    track.earlier.drop(ends_by(horizon_ns));
    const State& oldest = track.earlier.empty() ? track.newest : track.earlier.front();
    if (!oldest.closed || oldest.span.end_ns > horizon_ns) {
      oldest_needed_ns = std::min(oldest_needed_ns, oldest.span.start_ns);
    }
  }
  bars.drop(starts_before(oldest_needed_ns));
  if (bars.empty()) bars_[asset] = Bars();
}

CandleKey Candles::key_of(Place place, std::int64_t time_ns) {
  return {series_[place.series].buckets.bucket_of(time_ns).start_ns, place.asset, place.series};
}

CandleParts Candles::parts_of(Place place, const State& state) const {
  // An empty part that is all zeros would be written by a string instruction, which is slow to start.
  CandleParts parts{{state.span.start_ns, place.asset, place.series}, Ohlcv::following(0), state.trades};
  bars_[place.asset].held.visit_from(starts_before(state.span.start_ns), [&](const HeldBar& bar) {
    if (bar.time_ns >= state.span.end_ns) return false;
    if (series_[place.series].takes(bar)) parts.bars.merge(Ohlcv::of_bar(bar));
    return true;
  });
  return parts;
}

void Candles::publish(Place place, State& state, Sink& sink) {
  const CandleParts parts = parts_of(place, state);
  if (parts.empty()) {
    // Its only bar was replaced by one that is too long for it.
    sink.on_stale_bar(parts.key);
  } else {
    sink.on_candle(parts, state.times_published++);
  }
}

void Candles::describe(const CandleParts& parts, Candle& candle) const {
  const Series& series = series_[parts.key.series];
  candle.view = series.view.view();
  candle.asset = catalog_->asset(parts.key.asset);
  candle.interval = series.buckets.interval().name;
  views::describe(parts, candle);
}

void describe(const CandleParts& parts, Candle& candle) {
  const bool is_mixed = !parts.bars.empty() && !parts.trades.empty();
  std::optional<Ohlcv> mixed;
  if (is_mixed) mixed.emplace(parts.bars).merge(parts.trades);
  const Ohlcv& only = parts.bars.empty() ? parts.trades : parts.bars;
  const Ohlcv& whole = is_mixed ? *mixed : only;
  candle.start_ns = parts.key.start_ns;
  candle.open = whole.open;
  candle.high = whole.high;
  candle.low = whole.low;
  candle.close = whole.close;
  // A table holds each part's own total, and the stored candle must be the published one.
  const auto volume_of = [](const Ohlcv& part) { return part.empty() ? 0 : part.prices.weight(); };
  candle.volume = volume_of(parts.bars) + volume_of(parts.trades);
  candle.vwap = parts.bars.empty() ? whole.prices.mean() : std::nullopt;
  candle.trades = parts.bars.empty() ? std::optional(whole.count) : std::nullopt;
}

std::optional<CandleParts> Candles::forming(std::uint32_t asset, std::uint32_t series) const {
  const State& newest = track_at({asset, series}).newest;
  if (newest.closed) return std::nullopt;
  CandleParts parts = parts_of({asset, series}, newest);
  parts.trades.merge(runs_[asset].trades);
  return parts.empty() ? std::nullopt : std::optional(parts);
}

std::int64_t Candles::next_silent_close_ns(std::uint32_t asset) const {
  std::int64_t earliest_ns = INT64_MAX;
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    const State& newest = track_at(place).newest;
    if (!newest.closed)
      earliest_ns = std::min(earliest_ns, newest.span.end_ns + series_[place.series].grace_ns);
  }
  return earliest_ns;
}

}  // namespace tapeline::views
