// The views alone, in process, on one core. Only admit() and apply() are timed, not the making of trades.
#include <chrono>
#include <memory>
#include <utility>

#include <benchmark/benchmark.h>

#include "engine/views/views.hpp"
#include "feeders/generator.hpp"

namespace tapeline::perf {
namespace {

constexpr std::int64_t start_ns = 10'957 * day_ns;  // 2000-01-01
constexpr std::uint64_t history_trades = 30'000'000;

class Bench {
 public:
  Bench(const views::Settings& settings, std::uint32_t assets)
      : views_(settings),
        generator_({.count = history_trades,
                    .start_ns = start_ns,
                    .spacing_ns = 30 * day_ns / history_trades,
                    .assets = assets}) {
    for (std::uint32_t asset = 0; asset < assets; ++asset) {
      views::BlockWriter writer(*block_);
      views_.number_asset(generator_.asset_name(asset), writer);
    }
  }

  void load_history() {
    for (views::Rows rows = next_trades(); rows.size() != 0; rows = next_trades()) apply(rows);
    generator_.extend(UINT64_MAX / 2, feeders::standard_spacing_ns);
  }

  views::Rows next_trades() {
    views::BlockWriter writer(*block_);
    for (const Trade& trade : generator_.next().trades) writer.add_trade(0, trade.asset.index, pack(trade));
    return writer.rows();
  }

  // A minute bar for each asset in turn.
  views::Rows next_bars(std::uint32_t assets) {
    views::BlockWriter writer(*block_);
    for (const Trade& trade : generator_.next().trades) {
      const double price = trade.price.value_or(0);
      writer.add_bar(0, static_cast<std::uint32_t>(bars_ % assets),
                     {start_ns + bars_ / assets * minute_ns,
                      minute_ns,
                      {},
                      price,
                      price + 1,
                      price - 1,
                      price,
                      trade.amount.value_or(0)});
      ++bars_;
    }
    generator_.extend(UINT32_MAX, 0);
    return writer.rows();
  }

  // Returns the seconds that it took.
  double apply(views::Rows rows) {
    const auto start = std::chrono::steady_clock::now();
    applied_ += views_.admit(*block_, rows, {.latest_ns = INT64_MAX}).applied;
    views_.apply(*block_, rows, sink_);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::int64_t take_applied() { return std::exchange(applied_, 0); }

 private:
  views::Views views_;
  views::Sink sink_;
  feeders::Generator generator_;
  std::unique_ptr<views::Block> block_ = std::make_unique<views::Block>();
  std::int64_t bars_ = 0;
  std::int64_t applied_ = 0;
};

void trades(benchmark::State& state, const views::Settings& settings) {
  Bench bench(settings, static_cast<std::uint32_t>(state.range(0)));
  bench.load_history();
  bench.take_applied();
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(bench.apply(bench.next_trades()));
  state.SetItemsProcessed(bench.take_applied());
}

void bars_to_4h_candles(benchmark::State& state) {
  constexpr std::uint32_t assets = 500;
  Bench bench({.candles = {{.intervals = {views::Interval::parse("4h")}}}}, assets);
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(bench.apply(bench.next_bars(assets)));
  state.SetItemsProcessed(bench.take_applied());
}

// Two days of the standard load, so that midnights are among them. A fixed count loads the history once.
void two_days(benchmark::internal::Benchmark* suite) { suite->UseManualTime()->Iterations(120'000); }

const auto all = views::Settings::defaults();
BENCHMARK_CAPTURE(trades, all_views, all)->ArgName("assets")->Arg(1)->Arg(200)->Arg(10'000)->Apply(two_days);
BENCHMARK_CAPTURE(trades, outliers, {.outliers = all.outliers})->ArgName("assets")->Arg(200)->Apply(two_days);
BENCHMARK_CAPTURE(trades, candles, {.candles = all.candles})->ArgName("assets")->Arg(200)->Apply(two_days);
BENCHMARK_CAPTURE(trades, averages, {.averages = all.averages})->ArgName("assets")->Arg(200)->Apply(two_days);
BENCHMARK(bars_to_4h_candles)->Apply(two_days);

}  // namespace
}  // namespace tapeline::perf
