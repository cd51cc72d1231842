// What `run` and `feed` read: files, standard input, the generator or columns from Python.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <tapeline/records.hpp>

namespace tapeline::feeders {

// Neighbours in a batch whose positions belong to one key of Producer::select_source().
struct Stretch {
  std::uint64_t key = 0;  // 0 if they have no positions
  std::size_t size = 0;
};

// Trades that have nothing but these. A backtest takes them several times as fast so; nothing else takes
// them.
struct TradeColumns {
  std::span<const std::int64_t> times_ns;
  const std::uint32_t* assets = nullptr;
  const double* prices = nullptr;  // packed, like the amounts; null if there are none
  const double* amounts = nullptr;
};

// Records in the order in which to apply them: trades, bars or columns, never two at once.
// Their `asset.index` counts the source's assets from 0. The reader may change them in place.
struct Batch {
  std::span<Trade> trades;
  std::span<Bar> bars;
  std::span<const Stretch> stretches;  // cover it in order; may be empty if no record has a position
  TradeColumns columns;

  std::size_t size() const { return trades.size() + bars.size() + columns.times_ns.size(); }
  bool empty() const { return size() == 0; }
};

struct Progress {
  std::uint64_t done = 0;
  std::uint64_t total = 0;  // in the same unit; 0 where it is not known
};

class Source {
 public:
  virtual ~Source() = default;

  // Empty at the end. A batch and its text stay valid until the next call.
  virtual Batch next() = 0;

  // Of any asset that a batch has held.
  virtual std::string_view asset_name(std::uint32_t index) const = 0;

  // Reports a record of the current batch that the views turned down.
  virtual void reject(std::size_t index, Outcome cause) = 0;

  virtual Progress progress() const = 0;
};

}  // namespace tapeline::feeders
