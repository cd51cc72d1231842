// On disk: the asset's time, its run, its bars, and for each series its floor and its candles, oldest first.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "engine/views/candles.hpp"
#include "engine/views/carry_over.hpp"
#include "engine/views/image_coding.hpp"

namespace tapeline::views {
namespace {

// Writes or reads parts one after another. Those of a quiet asset are mostly one trade, or all alike.
class PartCoder {
 public:
  explicit PartCoder(std::int64_t time_ns) : times_(time_ns) {}

  void put(ArchiveWriter& out, const Ohlcv& part) {
    if (part.empty()) return out.put(Form::empty);
    if (bits_of(part) == bits_of(last_)) return out.put(Form::as_before);
    last_ = part;
    const double amount = part.prices.weight();
    const bool is_lone = bits_of(part) == bits_of(Ohlcv::of_trade(part.close_ns, part.close, amount));
    out.put(is_lone ? Form::one_trade : Form::whole);
    times_.put(out, part.close_ns);
    if (is_lone) return out.put(part.close, amount);
    Steps(part.close_ns).put(out, part.open_ns);
    out.put(part.count, part.open, part.high, part.low, part.close, part.prices.terms());
  }

  Ohlcv take(ArchiveReader& in) {
    const auto form = in.take<Form>();
    require(form <= Form::whole, "a candle has an unknown form");
    if (form == Form::empty) return {};
    if (form == Form::as_before) return last_;
    last_.close_ns = checked_time(times_.take(in));
    if (form == Form::one_trade) {
      const auto [price, amount] = in.take<std::pair<double, double>>();
      return last_ = Ohlcv::of_trade(last_.close_ns, price, amount);
    }
    last_.open_ns = Steps(last_.close_ns).take(in);
    in.get(last_.count, last_.open, last_.high, last_.low, last_.close);
    last_.prices = WeightedSum::of_terms(in.take<WeightedSum::Terms>());
    return last_;
  }

 private:
  enum class Form : std::uint8_t { empty, as_before, one_trade, whole };

  static std::array<std::uint64_t, 11> bits_of(const Ohlcv& part) {
    return std::bit_cast<std::array<std::uint64_t, 11>>(part);
  }

  Steps times_;
  Ohlcv last_;
};

void put_bars(ArchiveWriter& out, const auto& bars, std::int64_t asset_time_ns) {
  std::size_t count = 0;
  bars.for_each([&](const auto& /*bar*/) { ++count; });
  out.put(count);
  Steps times(asset_time_ns);
  Steps lengths;
  bars.for_each([&](const auto& bar) {
    times.put(out, bar.time_ns);
    lengths.put(out, bar.length_ns);
    out.put(bar.open, bar.high, bar.low, bar.close, bar.volume);
  });
}

std::vector<Bar> take_bars(ArchiveReader& in, std::uint32_t asset, std::int64_t asset_time_ns) {
  std::vector<Bar> bars;
  Steps times(asset_time_ns);
  Steps lengths;
  for (auto left = in.take<std::size_t>(); left > 0; --left) {
    Bar bar{times.take(in), lengths.take(in), {asset}};
    in.get(bar.open, bar.high, bar.low, bar.close, bar.volume);
    require(check(bar, {.latest_ns = asset_time_ns}) == Outcome::applied, "a bar is not valid");
    require(bars.empty() || bars.back().time_ns < bar.time_ns, "bars are out of order");
    bars.push_back(bar);
  }
  return bars;
}

}  // namespace

void Candles::freeze(std::uint32_t asset, Image& image) const {
  image.run = runs_[asset];
  image.bar_room = bars_[asset].room;
  bars_[asset].held.copy_to(image.bars);
  image.tracks.resize(series_.size());
  for (Place place{asset, 0}; place.series < series_.size(); ++place.series) {
    const Track& track = track_at(place);
    Image::Track& copy = image.tracks[place.series];
    copy.usual_horizon_ns = time_of(asset) - series_[place.series].lateness_ns;
    copy.horizon_ns = horizon_of(place, time_of(asset));
    track.earlier.copy_to(copy.states);
    if (!track.empty()) copy.states.recent.push_back(track.newest);
  }
}

void Candles::Image::clear() {
  for (Track& track : tracks) track.states.clear();
  bars.clear();
}

void Candles::Image::write(ArchiveWriter& out) const {
  const auto is_empty = [](const Track& track) { return track.states.recent.empty(); };
  if (bars.recent.empty() && std::ranges::all_of(tracks, is_empty)) return;
  const std::int64_t time_ns = run.trades.close_ns;
  PartCoder parts(time_ns);
  out.put(time_ns, run.until_ns != INT64_MIN);
  parts.put(out, run.trades);
  out.put(bar_room);
  put_bars(out, bars, time_ns);
  for (const Track& track : tracks) {
    const auto is_needed = [&](const State& state) {
      return state.span.end_ns > track.horizon_ns || &state == &track.states.recent.back();
    };
    std::size_t count = 0;
    track.states.for_each([&](const State& state) { count += is_needed(state) ? 1 : 0; });
    out.put(track.horizon_ns - track.usual_horizon_ns, count);
    Steps seconds(time_ns / second_ns);
    track.states.for_each([&](const State& state) {
      if (!is_needed(state)) return;
      seconds.put(out, state.span.start_ns / second_ns);
      seconds.put(out, state.span.end_ns / second_ns);
      out.put(state.times_published, state.closed);
      parts.put(out, state.trades);
    });
  }
}

void Candles::Image::read(ArchiveReader in, std::uint32_t asset,
                          std::span<const CandleSettings> saved_under) {
  const std::int64_t time_ns = checked_time(in.take<std::int64_t>());
  PartCoder parts(time_ns);
  run.until_ns = in.take<bool>() ? INT64_MAX : INT64_MIN;
  run.trades = parts.take(in);
  if (run.trades.empty()) run.trades = Ohlcv::following(time_ns);
  require(run.trades.close_ns == time_ns, "a run does not end at its asset's time");
  in.get(bar_room);
  for (const Bar& bar : take_bars(in, asset, time_ns)) bars.recent.push_back(HeldBar::of(bar));

  for (const CandleSettings& view : saved_under) {
    require(view.lateness_ns >= 0 && view.lateness_ns <= longest_duration_ns, "a lateness is out of range");
    const std::int64_t usual_ns = time_ns - view.lateness_ns;
    for (std::size_t series = 0; series < view.intervals.size(); ++series) {
      const auto [raised_ns, count] = in.take<std::pair<std::int64_t, std::size_t>>();
      require(raised_ns >= 0 && raised_ns <= view.lateness_ns, "a horizon is out of range");
      tracks.push_back({usual_ns, usual_ns + raised_ns});
      Steps seconds(time_ns / second_ns);
      for (std::size_t index = 0; index < count; ++index) {
        State& state = tracks.back().states.recent.emplace_back();
        state.span = {checked_boundary_ns(seconds.take(in)), checked_boundary_ns(seconds.take(in))};
        require(state.span.start_ns < state.span.end_ns, "a candle ends before it starts");
        in.get(state.times_published, state.closed);
        state.trades = parts.take(in);
      }
    }
  }
  require_end(in);
}

void Candles::load(std::uint32_t asset, ArchiveReader in, std::span<const CandleSettings> saved_under) {
  std::vector<std::pair<Track*, std::size_t>> takers;  // each with the saved series that it matches
  Place place{asset, 0};
  for (const CandleSettings& view : settings_) {
    for (const Interval& interval : view.intervals) {
      const auto match = find_series(saved_under, view, interval);
      if (match && track_at(place).empty()) takers.emplace_back(&track_at(place), *match);
      ++place.series;
    }
  }
  if (takers.empty()) return;
  Image saved;
  saved.read(in, asset, saved_under);

  end_run(asset);
  for (const auto& [track, match] : takers) {
    const std::vector<State>& states = saved.tracks[match].states.recent;
    track->floor_ns = std::max(track->floor_ns, saved.tracks[match].horizon_ns);
    if (states.empty()) continue;
    for (const State& state : std::span(states).first(states.size() - 1)) track->earlier.push_back(state);
    track->newest = states.back();
  }
  unite_bars(asset, saved);

  const std::int64_t saved_ns = saved.run.trades.close_ns;
  const bool goes_on = saved.run.until_ns != INT64_MIN && takers.size() == series_.size();
  set_time(asset, std::max(time_of(asset), saved_ns));
  if (goes_on && time_of(asset) == saved_ns) start_run(asset, saved_ns);
  if (runs_[asset].until_ns != INT64_MIN) {
    runs_[asset].trades = saved.run.trades;
  } else {
    for (const auto& [track, match] : takers) track->newest.trades.merge(saved.run.trades);
  }
}

void Candles::unite_bars(std::uint32_t asset, const Image& saved) {
  auto& [held, room] = bars_[asset];
  for (const HeldBar& bar : saved.bars.recent) {
    const auto before = [&](const HeldBar& other) { return other.time_ns < bar.time_ns; };
    const HeldBar* const known = held.find(before);
    if (known == nullptr || known->time_ns != bar.time_ns) held.insert(before, bar);
  }
  room = std::max(room, saved.bar_room);
}

}  // namespace tapeline::views
