// Reading 100,000 of 3M stored 4h candles, with the engine up and down, and the bytes that each takes.
#include <unistd.h>

#include <benchmark/benchmark.h>
#include <spdlog/spdlog.h>

#include <tapeline/producer.hpp>

#include "engine/runtime/engine.hpp"
#include "engine/store/query/stored_data.hpp"
#include "ipc/remote_query.hpp"
#include "perf/suites/random_bars.hpp"

namespace tapeline::perf {
namespace {

constexpr std::int64_t start_ns = 18'000 * day_ns;
constexpr std::int64_t asset_count = 500;
constexpr std::int64_t bars_per_asset = 6'000;
constexpr std::int64_t candles_read = 100'000;

std::string asset_name(std::int64_t number) { return fmt::format("SYM{:03}", number); }

class StoredCandles {
 public:
  StoredCandles() {
    spdlog::set_level(spdlog::level::warn);
    const runtime::Engine engine(options);
    Producer producer({.engine = options.name});
    std::vector<std::pair<Asset, double>> closes;
    for (std::int64_t number = 0; number < asset_count; ++number)
      closes.emplace_back(producer.asset(asset_name(number)), 10 + number);
    RandomBars bars;
    for (std::int64_t bucket = 0; bucket < bars_per_asset; ++bucket) {
      for (auto& [asset, close] : closes) {
        Bar bar = bars.next(start_ns + bucket * 4 * hour_ns, close);
        bar.asset = asset;
        close = bar.close;
        producer.publish(bar);
      }
    }
    producer.flush();
  }
  StoredCandles(const StoredCandles&) = delete;
  StoredCandles& operator=(const StoredCandles&) = delete;
  ~StoredCandles() {
    std::error_code ignored;
    std::filesystem::remove_all(*options.data, ignored);
  }

  const runtime::EngineOptions options{
      .name = fmt::format("scratch-{}", getpid()),
      .config = {.views = {.candles = {{.intervals = {views::Interval::parse("4h")}}}}},
      .data = fmt::format("/var/tmp/tapeline-scratch-{}", getpid())};
};

const runtime::EngineOptions& stored() {
  static const StoredCandles candles;
  return candles.options;
}

// Of that many assets, for as long a period as it takes.
Query query_for(const benchmark::State& state) {
  Query query{.since_ns = start_ns + 100 * day_ns};
  query.until_ns = query.since_ns + candles_read / state.range(0) * 4 * hour_ns;
  for (std::int64_t number = 0; state.range(0) < asset_count && number < state.range(0); ++number)
    query.assets.push_back(asset_name(number * asset_count / state.range(0)));
  return query;
}

// read(take) gives each candle to take().
template <class Read>
void time_reading(benchmark::State& state, Read read) {
  for ([[maybe_unused]] auto iteration : state) {
    std::int64_t count = 0;
    read([&](const Candle& candle) { return (count += candle.close > 0 ? 1 : 0) != 0; });
    if (count != candles_read) return state.SkipWithError("some candles are missing");
  }
}

void read_candles_from_directory(benchmark::State& state) {
  const store::Path directory = *stored().data;
  time_reading(state, [&, query = query_for(state)](auto take) {
    const store::StoredData data(directory, store::need_for<Candle>, {});
    store::answer<Candle>(data.shards(), query, take);
  });

  const store::StoredData data(directory, store::StoredData::Need::records, {});
  const store::Holdings held = data.shards().front().holdings();
  const auto per_candle = [](const auto& files) {
    double bytes = 0;
    for (const auto& file : files) bytes += static_cast<double>(file.bytes);
    return bytes / (asset_count * bars_per_asset);
  };
  state.counters["bytes_per_candle"] = per_candle(held.inventory.candles);
  state.counters["bytes_per_bar"] = per_candle(held.segments);
}

void read_candles_from_engine(benchmark::State& state) {
  const runtime::Engine engine(stored());
  time_reading(state, [query = query_for(state)](auto take) {
    ipc::query_engine<Candle>(stored().name, ipc::QueryKind::candles, query, take);
  });
}

void few_and_all_assets(benchmark::internal::Benchmark* suite) {
  suite->ArgName("assets")->Arg(20)->Arg(asset_count)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(read_candles_from_directory)->Apply(few_and_all_assets);
BENCHMARK(read_candles_from_engine)->Apply(few_and_all_assets);

}  // namespace
}  // namespace tapeline::perf
