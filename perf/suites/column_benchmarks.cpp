// The journal's and the tables' columns, each way, with the bytes that a row takes.
#include <cmath>
#include <memory>
#include <random>
#include <vector>

#include <benchmark/benchmark.h>

#include "engine/store/columns/block_columns.hpp"
#include "engine/store/columns/result_columns.hpp"
#include "engine/views/bucket.hpp"
#include "feeders/generator.hpp"
#include "perf/suites/random_bars.hpp"

namespace tapeline::perf {
namespace {

using store::StoredAlert;
using store::StoredCandle;

constexpr std::int64_t start_ns = 20'000 * day_ns;

template <class Visit>
void for_each_standard_trade(std::int64_t count, std::int64_t assets, Visit visit) {
  feeders::Generator generator({.count = static_cast<std::uint64_t>(count),
                                .start_ns = start_ns,
                                .assets = static_cast<std::uint32_t>(assets)});
  for (auto batch = generator.next(); !batch.trades.empty(); batch = generator.next()) {
    for (const Trade& trade : batch.trades) visit(trade);
  }
}

class StandardFrame {
 public:
  StandardFrame(std::int64_t trades, std::int64_t assets) {
    for_each_standard_trade(trades, assets, [&](const Trade& trade) {
      if (logs_.empty() || logs_.back()->row_count == views::Block::capacity)
        blocks_.push_back(logs_.emplace_back(std::make_unique<store::LogBlock>()).get());
      store::LogBlock& log = *logs_.back();
      views::BlockWriter(log.block, log.row_count++).add_trade(0, trade.asset.index, pack(trade));
    });
  }

  void encode(ArchiveWriter& out) const {
    store::encode_blocks(
        blocks_, out,
        blocks_.size() == store::max_frame_blocks ? store::Packing::quick : store::Packing::tight);
  }

 private:
  std::vector<std::unique_ptr<store::LogBlock>> logs_;
  std::vector<const store::LogBlock*> blocks_;
};

// 200 for each asset.
std::vector<StoredCandle> candles() {
  RandomBars bars;
  std::vector<StoredCandle> rows;
  double close = 0;
  for (std::uint32_t row = 0; row < store::max_frame_results; ++row) {
    const std::uint32_t asset = row / 200;
    const std::uint32_t bucket = row % 200;
    const Bar bar = bars.next(start_ns + 4 * hour_ns * bucket, bucket == 0 ? 50 + 40 * asset : close);
    close = bar.close;
    rows.push_back({.seq = 500 * bucket + asset + 1,
                    .time_ns = bar.time_ns,
                    .asset = asset,
                    .change = StoredCandle::Change::bars,
                    .count = 1,
                    .open = bar.open,
                    .high = bar.high,
                    .low = bar.low,
                    .close = bar.close,
                    .volume = bar.volume});
  }
  return rows;
}

// The largest 1% of the standard load, published as it happens.
std::vector<StoredAlert> alerts() {
  constexpr double threshold = 522;
  std::mt19937_64 engine(1);
  std::vector<StoredAlert> rows;
  std::vector<std::uint64_t> samples(200);
  for_each_standard_trade(120'000, std::ssize(samples), [&](const Trade& trade) {
    const std::uint32_t asset = trade.asset.index;
    ++samples[asset];
    if (trade.amount < threshold || rows.size() == store::max_frame_results) return;
    const auto published_at_ns = trade.time_ns + static_cast<std::int64_t>(engine() % 100'000);
    rows.push_back({.seq = rows.size() + 1,
                    .time_ns = trade.time_ns,
                    .asset = asset,
                    .days = 30,
                    .samples = 450'000'000 / 6 / (asset + 1) + samples[asset],
                    .price = trade.price.value_or(0),
                    .amount = trade.amount.value_or(0),
                    .threshold = views::lower_bound_of(views::bucket_of(threshold) - asset % 16),
                    .published_at_ns = published_at_ns,
                    .detected_at_ns = published_at_ns + static_cast<std::int64_t>(150 + engine() % 500),
                    .user_id = std::string(trade.user_id)});
  });
  std::ranges::stable_sort(rows, {}, &StoredAlert::asset);
  return rows;
}

template <class Work>
void time_frame(benchmark::State& state, std::int64_t rows, const ArchiveWriter& frame, Work work) {
  for ([[maybe_unused]] auto iteration : state) work();
  state.SetItemsProcessed(state.iterations() * rows);
  state.counters["bytes_per_row"] = static_cast<double>(frame.bytes.size()) / static_cast<double>(rows);
}

void encode_trades(benchmark::State& state) {
  const StandardFrame frame(state.range(0), state.range(1));
  ArchiveWriter out;
  time_frame(state, state.range(0), out, [&] {
    out.bytes.clear();
    frame.encode(out);
  });
}

void decode_trades(benchmark::State& state) {
  ArchiveWriter out;
  StandardFrame(state.range(0), state.range(1)).encode(out);
  time_frame(state, state.range(0), out,
             [&] { store::decode_blocks(out.bytes, 0, [](store::LogBlock&) {}); });
}

template <class Row>
void encode_table(benchmark::State& state, std::vector<Row> (*make)()) {
  const std::vector<Row> rows = make();
  ArchiveWriter out;
  time_frame(state, std::ssize(rows), out, [&] {
    out.bytes.clear();
    store::encode_results(rows, out);
  });
}

template <class Row>
void decode_table(benchmark::State& state, std::vector<Row> (*make)()) {
  std::vector<Row> rows = make();
  ArchiveWriter out;
  store::encode_results(rows, out);
  time_frame(state, std::ssize(rows), out, [&] {
    rows.clear();
    store::decode_results(out.bytes, rows);
  });
}

void frame_shapes(benchmark::internal::Benchmark* benchmark) {
  constexpr std::int64_t full = store::max_frame_blocks * views::Block::capacity;
  benchmark->ArgNames({"trades", "assets"})->Args({1, 200})->Args({20, 200});
  for (const std::int64_t assets : {1, 200, 10'000}) benchmark->Args({full, assets});
}

BENCHMARK(encode_trades)->Apply(frame_shapes);
BENCHMARK(decode_trades)->Apply(frame_shapes);
BENCHMARK_CAPTURE(encode_table, candles, candles);
BENCHMARK_CAPTURE(decode_table, candles, candles);
BENCHMARK_CAPTURE(encode_table, alerts, alerts);
BENCHMARK_CAPTURE(decode_table, alerts, alerts);

}  // namespace
}  // namespace tapeline::perf
