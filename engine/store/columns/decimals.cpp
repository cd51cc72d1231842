#include "engine/store/columns/decimals.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tapeline::store {
namespace {

constexpr std::array powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

// Adding this rounds a double of under 51 bits to a whole number, and leaves that in the low bits. Unlike
// conversions between doubles and 64-bit integers, it can be done in vectors on any processor.
constexpr double rounder = 0x1.8p52;
constexpr auto rounder_bits = std::bit_cast<Word>(rounder);

// 0 for a value that is too large or not a number, so that its correction is all of it.
Word to_units(double value, double scale) {
  const Word units = std::bit_cast<Word>(value * scale + rounder) - rounder_bits;
  const Word out_of_range = (units + (Word{1} << 51)) >> 52;
  return units & -((out_of_range - 1) >> 63);
}

Word bits_of_units(Word units, double scale) {
  return std::bit_cast<Word>((std::bit_cast<double>(units + rounder_bits) - rounder) / scale);
}

Word correction_of(double value, Word units, double scale) {
  return std::bit_cast<Word>(value) - bits_of_units(units, scale);
}

// Chooses how many decimals a group keeps in its units. The rare value with more is left to its correction.
class ScaleChooser {
 public:
  void sample(std::span<const double> values, std::size_t wanted) {
    const std::size_t stride = values.size() / wanted | 1;
    for (std::size_t index = 0; index < values.size(); index += stride, ++samples_) {
      for (std::size_t decimals = 0; decimals < powers_of_ten.size(); ++decimals) {
        if (!nearly_fits(values[index], powers_of_ten[decimals])) continue;
        ++needing_[decimals];
        break;
      }
    }
  }

  double put(ArchiveWriter& out) const {
    // In thirds of a bit.
    constexpr std::size_t digit_cost = 10;
    constexpr std::size_t misfit_cost = 190;
    std::size_t best = 0;
    std::size_t best_cost = SIZE_MAX;
    std::size_t misfits = samples_;
    for (std::size_t decimals = 0; decimals < powers_of_ten.size(); ++decimals) {
      misfits -= needing_[decimals];
      const std::size_t cost = samples_ * decimals * digit_cost + misfits * misfit_cost;
      if (cost < best_cost) std::tie(best, best_cost) = std::pair(decimals, cost);
    }
    out.put(best);
    return powers_of_ten[best];
  }

 private:
  // A sum of decimals is off by a few units in the last place. So is any double, given enough digits.
  static bool nearly_fits(double value, double scale) {
    return std::abs(value * scale) < 0x1p46 &&
           zigzag(as_signed(correction_of(value, to_units(value, scale), scale))) < 16;
  }

  std::array<std::uint8_t, powers_of_ten.size()> needing_{};
  std::size_t samples_ = 0;
};

double take_scale(ArchiveReader& in) {
  const auto decimals = in.take<std::size_t>();
  require(decimals < powers_of_ten.size(), "a group has too many decimals");
  return powers_of_ten[decimals];
}

TAPELINE_FOR_EACH_PROCESSOR void find_units(std::span<const double> values, double scale, Group<Word>& units,
                                            Group<Word>& corrections) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    units[index] = to_units(values[index], scale);
    corrections[index] = correction_of(values[index], units[index], scale);
  }
}

// Takes the corrections, which follow the units.
void take_values(ArchiveReader& in, const Group<Word>& units, double scale, std::span<double> values) {
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = std::bit_cast<double>(bits_of_units(units[index], scale));
  if (skip_zeros(in)) return;
  Group<Word> corrections;
  take_integers(in, {corrections.data(), values.size()});
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = std::bit_cast<double>(std::bit_cast<Word>(values[index]) + corrections[index]);
}

Word higher(Word one, Word other) { return std::max(as_signed(one), as_signed(other)); }
Word lower(Word one, Word other) { return std::min(as_signed(one), as_signed(other)); }

// The first bar has no close before it, and uses its own.
Word close_before(const Group<Word>& close, std::size_t index) { return close[index > 0 ? index - 1 : 0]; }

}  // namespace

void put_decimals(std::span<const double> values, Trend trend, ArchiveWriter& out, Packing packing) {
  ScaleChooser chooser;
  chooser.sample(values, 12);
  Group<Word> units;
  Group<Word> corrections;
  find_units(values, chooser.put(out), units, corrections);
  (trend == Trend::walking ? put_deltas : put_integers)({units.data(), values.size()}, out, packing);
  put_integers({corrections.data(), values.size()}, out);
}

void take_decimals(ArchiveReader& in, Trend trend, std::span<double> values) {
  const double scale = take_scale(in);
  Group<Word> units;
  (trend == Trend::walking ? take_deltas : take_integers)(in, {units.data(), values.size()});
  take_values(in, units, scale, values);
}

void put_ohlc(const Ohlc<double>& prices, std::size_t count, ArchiveWriter& out) {
  ScaleChooser chooser;
  for (const auto& column : prices) chooser.sample({column.data(), count}, 6);
  const double scale = chooser.put(out);
  Ohlc<Word> units;
  Ohlc<Word> corrections;
  for (std::size_t column = 0; column < prices.size(); ++column)
    find_units({prices[column].data(), count}, scale, units[column], corrections[column]);

  auto& [open, high, low, close] = units;
  for (std::size_t index = 0; index < count; ++index) {
    high[index] -= higher(open[index], close[index]);
    low[index] = lower(open[index], close[index]) - low[index];
    open[index] -= close_before(close, index);
  }
  for (auto* column : {&open, &high, &low}) put_integers({column->data(), count}, out);
  put_deltas({close.data(), count}, out);
  for (auto& column : corrections) put_integers({column.data(), count}, out);
}

void take_ohlc(ArchiveReader& in, std::size_t count, Ohlc<double>& prices) {
  const double scale = take_scale(in);
  Ohlc<Word> units;
  auto& [open, high, low, close] = units;
  for (auto* column : {&open, &high, &low}) take_integers(in, {column->data(), count});
  take_deltas(in, {close.data(), count});
  for (std::size_t index = 0; index < count; ++index) {
    open[index] += close_before(close, index);
    high[index] += higher(open[index], close[index]);
    low[index] = lower(open[index], close[index]) - low[index];
  }
  for (std::size_t column = 0; column < prices.size(); ++column)
    take_values(in, units[column], scale, {prices[column].data(), count});
}

}  // namespace tapeline::store
