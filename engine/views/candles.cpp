#include "engine/views/candles.hpp"

#include <algorithm>
#include <utility>

namespace tapeline::views {
namespace {

template <class Item>
Item& insert_growing(boost::circular_buffer<Item>& items, std::size_t index, const Item& item) {
  if (items.full()) items.set_capacity(std::max<std::size_t>(2, 2 * items.capacity()));
  const auto place = items.begin() + static_cast<std::ptrdiff_t>(index);
  if (index == items.size()) {
    items.push_back(item);
    // The next one will go here, and its place has long left the cache.
    const auto [last_run, run_size] = items.array_two().second != 0 ? items.array_two() : items.array_one();
    prefetch_for_write(last_run + run_size);
    return items.back();
  }
  if (index < items.size() / 2) {
    items.rinsert(place, item);  // moves the items before it, which are fewer
  } else {
    items.insert(place, item);
  }
  return items[index];
}

template <class Bars>
auto first_bar_from(Bars& bars, std::int64_t time_ns) {
  if (bars.empty() || bars.back().time_ns < time_ns) return bars.end();
  return std::partition_point(bars.begin(), bars.end(),
                              [&](const Bar& bar) { return bar.time_ns < time_ns; });
}

bool same_values(const Bar& left, const Bar& right) {
  return left.length_ns == right.length_ns && left.open == right.open && left.high == right.high &&
         left.low == right.low && left.close == right.close && left.volume == right.volume;
}

}  // namespace

Candles::Candles(std::span<const CandleSettings> settings, const Catalog& catalog) : catalog_(&catalog) {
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
  bars_.emplace_back();
}

// Row by row and not series by series, so that the order of candles does not depend on the batching.
void Candles::apply(const Block& block, Rows rows, Sink& sink) {
  const auto series_count = static_cast<std::uint32_t>(series_.size());
  if (series_count == 0) return;
  Track* const tracks = tracks_.data();
  if (worth_prefetching(rows, tracks_.size())) {
    for_each_priced_asset(block, rows, [&](std::uint32_t asset) { prefetch_asset(asset); });
  }
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    const std::uint32_t asset = block.asset[row];
    const std::int64_t time_ns = block.time_ns[row];
    if (block.entry[row] != Entry::trade) [[unlikely]] {
      if (block.entry[row] == Entry::bar) add_bar(block.bar_at(row), sink);
      if (block.entry[row] == Entry::silence) close_in_silence(asset, time_ns, sink);
      continue;
    }
    const double price = block.price[row];
    if (is_absent(price)) continue;
    const double volume = block.volume_at(row);
    Track* track = tracks + std::size_t{asset} * series_count;
    for (std::uint32_t series = 0; series < series_count; ++series, ++track) {
      if (time_ns >= track->newest.trades.close_ns && time_ns < track->takes_trades_until_ns) [[likely]] {
        track->newest.trades.add_newest(time_ns, price, volume);
      } else {
        add_trade_slowly({asset, series}, time_ns, price, volume, sink);
      }
    }
  }
}

void Candles::prefetch_asset(std::uint32_t asset) const {
  const auto bytes = std::as_bytes(std::span(&track_at({asset, 0}), series_.size()));
  for (std::size_t offset = 0; offset < bytes.size(); offset += cache_line_bytes) prefetch(&bytes[offset]);
  prefetch(&bars_[asset]);
  catalog_->prefetch_asset(asset);
}

[[gnu::noinline]] void Candles::add_trade_slowly(Place place, std::int64_t time_ns, double price,
                                                 double volume, Sink& sink) {
  const Ohlcv trade = Ohlcv::of_trade(time_ns, price, volume);
  const std::int64_t asset_time_ns = std::max(time_of(place.asset), trade.close_ns);
  close_if_past(place, asset_time_ns, sink);
  State* state = state_for(place, trade.close_ns, asset_time_ns);
  if (state == nullptr) return sink.on_stale_trade(key_of(place, trade.close_ns), trade);

  state->trades.merge(trade);
  if (state->closed) return publish(place, *state, sink);
  track_at(place).takes_trades_until_ns = state->span.end_ns;
  if (state->trades.count == 1 && place.series + 1 == series_.size()) forget_old_bars(place.asset);
}

void Candles::add_bar(const Bar& bar, Sink& sink) {
  const std::uint32_t asset = bar.asset.index;
  const std::int64_t asset_time_ns = std::max(time_of(asset), bar.time_ns);

  auto& bars = bars_[asset];
  const auto place_of_bar = first_bar_from(bars, bar.time_ns);
  std::optional<Bar> replaced;
  if (place_of_bar != bars.end() && place_of_bar->time_ns == bar.time_ns) {
    if (same_values(*place_of_bar, bar)) return;
    replaced = std::exchange(*place_of_bar, bar);
  } else if (bar.time_ns == asset_time_ns || !is_stale_in_every_series(asset, bar.time_ns, asset_time_ns)) {
    if (bars.full()) forget_old_bars(asset);
    insert_growing(bars, first_bar_from(bars, bar.time_ns) - bars.begin(), bar);
  }

  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    close_if_past(place, asset_time_ns, sink);
    const Series& series = series_[place.series];
    State* state = series.takes(bar) || (replaced && series.takes(*replaced))
                       ? state_for(place, bar.time_ns, asset_time_ns)
                       : nullptr;
    if (state != nullptr) {
      if (state->closed) publish(place, *state, sink);
    } else if (bar.time_ns < asset_time_ns && is_stale(place, bar.time_ns, asset_time_ns)) {
      sink.on_stale_bar(key_of(place, bar.time_ns));
    }
  }
}

void Candles::close_in_silence(std::uint32_t asset, std::int64_t time_ns, Sink& sink) {
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    close_if_past(place, time_ns - series_[place.series].grace_ns, sink);
  }
}

void Candles::close_if_past(Place place, std::int64_t asset_time_ns, Sink& sink) {
  Track& track = track_at(place);
  if (track.newest.closed || asset_time_ns < track.newest.span.end_ns) return;
  track.newest.closed = true;
  track.takes_trades_until_ns = INT64_MIN;
  publish(place, track.newest, sink);
}

bool Candles::is_stale(Place place, std::int64_t time_ns, std::int64_t asset_time_ns) {
  Series& series = series_[place.series];
  return series.buckets.bucket_of(time_ns).end_ns <= asset_time_ns - series.lateness_ns;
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
  const std::int64_t horizon_ns = asset_time_ns - series.lateness_ns;
  const auto unless_stale = [&](State& state) { return state.span.end_ns > horizon_ns ? &state : nullptr; };
  if (track.newest.span.holds(time_ns)) return unless_stale(track.newest);

  auto& earlier = track.earlier;
  std::size_t index = earlier.size();
  if (time_ns < track.newest.span.start_ns) {
    index = std::partition_point(earlier.begin(), earlier.end(),
                                 [&](const State& state) { return state.span.end_ns <= time_ns; }) -
            earlier.begin();
    if (index < earlier.size() && earlier[index].span.holds(time_ns)) return unless_stale(earlier[index]);
  }

  const Span span = series.buckets.bucket_of(time_ns);
  if (span.end_ns <= horizon_ns) return nullptr;
  const State made{.span = span, .closed = span.end_ns <= asset_time_ns};
  if (time_ns < track.newest.span.start_ns) return &insert_growing(earlier, index, made);

  while (!earlier.empty() && earlier.front().span.end_ns <= horizon_ns) earlier.pop_front();
  if (track.newest.span.end_ns > horizon_ns) insert_growing(earlier, earlier.size(), track.newest);
  return &(track.newest = made);
}

void Candles::forget_old_bars(std::uint32_t asset) {
  auto& bars = bars_[asset];
  if (bars.empty()) return;
  const std::int64_t asset_time_ns = time_of(asset);
  std::int64_t oldest_needed_ns = asset_time_ns;
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    const Track& track = track_at(place);
    const State& oldest = track.earlier.empty() ? track.newest : track.earlier.front();
    const State& newest = track.newest;
    if (!newest.closed || newest.span.end_ns > asset_time_ns - series_[place.series].lateness_ns) {
      oldest_needed_ns = std::min(oldest_needed_ns, oldest.span.start_ns);
    }
  }
  bars.erase_begin(first_bar_from(bars, oldest_needed_ns) - bars.begin());
  if (bars.empty()) bars.set_capacity(0);
}

CandleKey Candles::key_of(Place place, std::int64_t time_ns) {
  return {series_[place.series].buckets.bucket_of(time_ns).start_ns, place.asset, place.series};
}

CandleParts Candles::parts_of(Place place, const State& state) const {
  CandleParts parts{.key = {state.span.start_ns, place.asset, place.series}, .trades = state.trades};
  const auto& bars = bars_[place.asset];
  for (auto bar = first_bar_from(bars, state.span.start_ns);
       bar != bars.end() && bar->time_ns < state.span.end_ns; ++bar) {
    if (series_[place.series].takes(*bar)) parts.bars.merge(Ohlcv::of_bar(*bar));
  }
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
  Ohlcv whole = parts.bars;
  whole.merge(parts.trades);
  const Series& series = series_[parts.key.series];
  candle.view = series.view.view();
  candle.start_ns = parts.key.start_ns;
  candle.asset = catalog_->asset(parts.key.asset);
  candle.interval = series.buckets.interval().name;
  candle.open = whole.open;
  candle.high = whole.high;
  candle.low = whole.low;
  candle.close = whole.close;
  candle.volume = whole.prices.weight();
  candle.vwap = parts.bars.empty() ? whole.prices.mean() : std::nullopt;
  candle.trades = parts.bars.empty() ? std::optional(whole.count) : std::nullopt;
}

std::optional<CandleParts> Candles::forming(std::uint32_t asset, std::uint32_t series) const {
  const State& newest = track_at({asset, series}).newest;
  if (newest.closed) return std::nullopt;
  const CandleParts parts = parts_of({asset, series}, newest);
  return parts.empty() ? std::nullopt : std::optional(parts);
}

std::int64_t Candles::time_of(std::uint32_t asset) const {
  // Every trade reaches every series, and trades come after bars.
  const Ohlcv& trades = track_at({asset, 0}).newest.trades;
  if (!trades.empty()) return trades.close_ns;
  return bars_[asset].empty() ? earliest_time_ns : bars_[asset].back().time_ns;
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
