// Groups of doubles, bit for bit. They take least room if they are short decimals.
#pragma once

#include <span>

#include "engine/store/columns/integers.hpp"

namespace tapeline::store {

// Whether each value tends to be near the one before.
enum class Trend : std::uint8_t { scattered, walking };

// A group has from 1 to `group_size` values.
void put_decimals(std::span<const double> values, Trend trend, ArchiveWriter& out,
                  Packing packing = Packing::tight);
void take_decimals(ArchiveReader& in, Trend trend, std::span<double> values);

// The open, high, low and close of consecutive bars or candles.
template <class Value>
using Ohlc = std::array<Group<Value>, 4>;

void put_ohlc(const Ohlc<double>& prices, std::size_t count, ArchiveWriter& out);
void take_ohlc(ArchiveReader& in, std::size_t count, Ohlc<double>& prices);

}  // namespace tapeline::store
