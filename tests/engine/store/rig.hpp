// An engine with a data directory, and the ways to read it.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <tapeline/query.hpp>

#include "tests/engine/runtime/test_engine.hpp"
#include "tests/model/market.hpp"
#include "tests/support/scratch_directory.hpp"

namespace tapeline::testing {

// All that the files can give a subscriber of the shard after this `seq`.
template <class Result>
std::vector<Result> history_of(const std::string& directory, std::uint32_t shard, std::uint64_t after = 0);

class StoreRig {
 public:
  explicit StoreRig(std::size_t shards = 1);
  explicit StoreRig(const runtime::Config& config, std::size_t shards = 1);

  // Both stop a running engine first.
  void start(const runtime::Config& config);
  void restart() { start(config_); }
  void stop() { engine_.stop(); }

  // Returns once the records are on disk. What subscribers got meanwhile is added to the two lists.
  Counts feed(std::span<const Record> records, const std::string& name = "feed");
  // In about equal parts, with a restart between each two.
  void feed_across_restarts(std::span<const Record> records, std::size_t parts);
  std::vector<Alert> live_alerts;
  std::vector<Candle> live_candles;

  // From the files. Throws if they give a warning, or a running engine gives another answer.
  template <class Result>
  std::vector<Result> ask(const Query& query = {}) const;
  template <class Result>
  std::vector<Result> ask_engine(const Query& query = {}) const;

  // Of the files in all shards whose names start so.
  std::size_t count_files(std::string_view prefix) const { return sizes_of(prefix).size(); }
  std::uintmax_t bytes_in(std::string_view prefix) const;

  std::string directory() const { return scratch_.path("data"); }
  const TestEngine& engine() const { return engine_; }

 private:
  std::vector<std::uintmax_t> sizes_of(std::string_view prefix) const;

  ScratchDirectory scratch_;
  TestEngine engine_;
  runtime::Config config_;
  std::size_t shards_;
};

// Feeds the record, and waits for a candle to close.
inline void close_in_silence(StoreRig& rig, const Record& record) {
  auto closed = rig.engine().subscriber<Candle>();
  rig.feed({&record, 1});
  next(closed);
}

inline Record bar_at(std::int64_t time_ns, double price, std::int64_t length_ns = hour_ns) {
  return {time_ns, "X", price, 1, {}, {}, 0, Record::BarShape{length_ns, price, price + 1, price - 1}};
}

template <class Value, class Keep>
std::vector<Value> only(std::vector<Value> values, Keep keep) {
  std::erase_if(values, [&](const Value& value) { return !keep(value); });
  return values;
}

template <class Result>
std::vector<Result> of_shard(const std::vector<Result>& results, std::uint32_t shard) {
  return only(results, [=](const Result& result) { return result.shard == shard; });
}

// Where two lists part; empty if they do not. Catch would print all of both.
template <class Value>
std::string mismatch(const std::vector<Value>& actual, const std::vector<Value>& expected) {
  if (actual == expected) return "";
  const auto index = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  return "they part at " + std::to_string(index) + ", with " + std::to_string(actual.size()) + " rows for " +
         std::to_string(expected.size());
}

// Whether each shard's `seq` goes 1, 2, 3...
template <class Result>
bool is_dense(const std::vector<Result>& results) {
  std::map<std::uint32_t, std::uint64_t> last;
  return std::ranges::all_of(results,
                             [&](const Result& result) { return result.seq == ++last[result.shard]; });
}

// Each of these says what is wrong with an answer, given the accepted records; nothing if it is right.

// Only the order within an asset matters.
std::string fault_in_trades(const Records& records, const std::vector<StoredTrade>& trades,
                            std::string_view feed = "feed");
// Against an exact sort of each asset's window.
std::string fault_in_thresholds(const Records& records, const std::vector<Threshold>& thresholds,
                                const views::OutlierSettings& view);
// The model judges every change, which a replay gives, and the query must give the last of each asset.
std::string fault_in_stored_averages(const Records& records, const StoreRig& rig,
                                     const views::AverageSettings& view);
// As fault_in_candles(), and also their order and `closed`, given that none closed in silence.
std::string fault_in_stored_candles(const Records& records, const std::vector<Candle>& candles,
                                    const views::CandleSettings& view);

}  // namespace tapeline::testing
