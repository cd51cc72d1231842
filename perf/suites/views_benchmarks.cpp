// The views alone, in process, on one core. Only admit() and apply() are timed, not the making of trades.
#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include <benchmark/benchmark.h>

#include "engine/views/views.hpp"
#include "feeders/generator.hpp"
#include "perf/suites/bare_views.hpp"
#include "perf/suites/random_bars.hpp"

namespace tapeline::perf {
namespace {

constexpr std::int64_t start_ns = 10'957 * day_ns;  // 2000-01-01

double seconds_for(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Bench {
 public:
  Bench(const views::Settings& settings, std::uint32_t assets, std::int64_t history_trades = 30'000'000)
      : views_(settings),
        generator_({.count = static_cast<std::uint64_t>(history_trades),
                    .start_ns = start_ns,
                    .spacing_ns = 30 * day_ns / history_trades,
                    .assets = assets}) {
    for (std::uint32_t asset = 0; asset < assets; ++asset) {
      views::BlockWriter writer(*block_);
      views_.number_asset(generator_.asset_name(asset), writer);
    }
  }

  void load_history() {
    load_history([&](views::Rows rows) { apply(rows); });
  }

  void load_history(auto take) {
    for (views::Rows rows = next_trades(); rows.size() != 0; rows = next_trades()) take(rows);
    generator_.extend(UINT64_MAX / 2, feeders::standard_spacing_ns);
  }

  views::Rows next_trades() {
    views::BlockWriter writer(*block_);
    for (const Trade& trade : generator_.next().trades) writer.add_trade(0, trade.asset.index, pack(trade));
    return writer.rows();
  }

  views::Rows next_bars() {
    views::BlockWriter writer(*block_);
    for (const Trade& trade : generator_.next().trades) {
      const Bar bar = minute_bar(start_ns, bars_, trade);
      writer.add_bar(0, bar.asset.index, bar);
      ++bars_;
    }
    generator_.extend(UINT32_MAX, 0);
    return writer.rows();
  }

  // Returns the seconds that it took.
  double apply(views::Rows rows) {
    return seconds_for([&] {
      applied_ += views_.admit(*block_, rows, {.latest_ns = INT64_MAX}).applied;
      views_.apply(*block_, rows, sink_);
    });
  }

  double apply_lone_trade(std::string_view asset, std::int64_t time_ns) {
    views::BlockWriter writer(*block_);
    const double numbering = seconds_for([&] {
      writer.add_trade(0, *views_.number_asset(asset, writer),
                       {.time_ns = time_ns, .price = 100, .amount = 10});
    });
    return numbering + apply(writer.rows());
  }

  const views::Block& block() const { return *block_; }
  const views::Views& views() const { return views_; }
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

void bare_loop(benchmark::State& state) {
  const auto assets = static_cast<std::uint32_t>(state.range(0));
  Bench bench({}, assets);
  BareViews bare(assets);
  bench.load_history([&](views::Rows rows) { bare.apply(bench.block(), rows); });
  const std::uint64_t earlier_alerts = bare.alerts();
  std::int64_t trades = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const views::Rows rows = bench.next_trades();
    state.SetIterationTime(seconds_for([&] { bare.apply(bench.block(), rows); }));
    trades += rows.size();
  }
  state.SetItemsProcessed(trades);
  state.counters["alerting"] =
      static_cast<double>(bare.alerts() - earlier_alerts) / static_cast<double>(trades);
}

void bars_to_4h_candles(benchmark::State& state) {
  Bench bench({.candles = {{.intervals = {views::Interval::parse("4h")}}}}, bar_assets);
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(bench.apply(bench.next_bars()));
  state.SetItemsProcessed(bench.take_applied());
}

// What the shard's thread does for one asset at a time, on the whole standard load. Each is timed once for
// each asset, with that asset's state out of the cache. The heap has been used before, as in a long run, so
// the kernel need supply no memory.
void longest_steps(benchmark::State& state) {
  constexpr std::uint32_t assets = 200;
  constexpr std::int64_t midnight_ns = start_ns + 30 * day_ns;
  benchmark::DoNotOptimize(std::vector<char>(1 << 30, 1).data());
  Bench bench(views::Settings::defaults(), assets, 450'000'000);
  bench.load_history();
  std::vector<char> sweep(256 << 20);
  const auto report = [&](const std::string& name, auto time_step) {
    std::ranges::fill(sweep, name.front());
    benchmark::ClobberMemory();
    std::vector<double> seconds(assets);
    for (std::uint32_t asset = 0; asset < assets; ++asset) seconds[asset] = time_step(asset);
    std::ranges::sort(seconds);
    state.counters[name + "_median"] = seconds[seconds.size() / 2];
    state.counters[name + "_max"] = seconds.back();
  };
  views::AssetImage image;
  bench.views().freeze(0, image);
  for ([[maybe_unused]] auto iteration : state) {
    report("snapshot",
           [&](std::uint32_t asset) { return seconds_for([&] { bench.views().freeze(asset, image); }); });
    image.clear();
    report("query", [&](std::uint32_t asset) {
      return seconds_for([&] {
        benchmark::DoNotOptimize(bench.views().outliers().level(asset, 0, views::Quantile{1, 100}));
      });
    });
    report("midnight", [&](std::uint32_t asset) {
      return bench.apply_lone_trade(bench.views().catalog().asset(asset), midnight_ns);
    });
    report("new_asset",
           [&](std::uint32_t asset) { return bench.apply_lone_trade(std::to_string(asset), midnight_ns); });
  }
}

// Two days of the standard load, so that midnights are among them. A fixed count loads the history once.
void two_days(benchmark::internal::Benchmark* suite) { suite->UseManualTime()->Iterations(120'000); }

const auto all = views::Settings::defaults();
BENCHMARK_CAPTURE(trades, all_views, all)->ArgName("assets")->Arg(1)->Arg(200)->Arg(10'000)->Apply(two_days);
BENCHMARK_CAPTURE(trades, outliers, {.outliers = all.outliers})->ArgName("assets")->Arg(200)->Apply(two_days);
BENCHMARK_CAPTURE(trades, candles, {.candles = all.candles})->ArgName("assets")->Arg(200)->Apply(two_days);
BENCHMARK_CAPTURE(trades, averages, {.averages = all.averages})->ArgName("assets")->Arg(200)->Apply(two_days);
BENCHMARK(bare_loop)->ArgName("assets")->Arg(200)->Arg(10'000)->Apply(two_days);
BENCHMARK(bars_to_4h_candles)->Apply(two_days);
BENCHMARK(longest_steps)->Iterations(1);

}  // namespace
}  // namespace tapeline::perf
