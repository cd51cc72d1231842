// Writes, as CSV on standard output, the data that tapeline and its peers are both given.
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "feeders/generator.hpp"
#include "perf/suites/random_bars.hpp"

namespace tapeline::perf {
namespace {

constexpr std::int64_t start_ns = 18'000 * day_ns;
constexpr const char* bar_header = "time,asset,open,high,low,close,volume\n";

template <class Visit>
void for_each_trade(const feeders::GeneratorOptions& options, Visit visit) {
  feeders::Generator generator(options);
  for (auto trades = generator.next().trades; !trades.empty(); trades = generator.next().trades) {
    for (const Trade& trade : trades) visit(trade, generator.asset_name(trade.asset.index));
  }
}

void write_trades(std::uint64_t count, std::int64_t spacing_ns) {
  fmt::print("time,asset,price,amount,user_id\n");
  for_each_trade({.count = count, .start_ns = start_ns, .spacing_ns = spacing_ns},
                 [](const Trade& trade, std::string_view asset) {
                   fmt::print("{},{},{:.2f},{:.4f},{}\n", trade.time_ns / millisecond_ns, asset,
                              trade.price.value_or(0), trade.amount.value_or(0), trade.user_id);
                 });
}

// Those of the benchmark bars_to_4h_candles.
void write_minute_bars(std::uint64_t count) {
  fmt::print(bar_header);
  std::int64_t row = 0;
  for_each_trade({.count = count, .assets = bar_assets}, [&](const Trade& trade, std::string_view) {
    const Bar bar = minute_bar(start_ns, row++, trade);
    fmt::print("{},SYM{:03},{:.2f},{:.2f},{:.2f},{:.2f},{:.4f}\n", bar.time_ns / second_ns, bar.asset.index,
               bar.open, bar.high, bar.low, bar.close, bar.volume);
  });
}

// Those of the benchmark read_candles_from_directory.
void write_4h_bars(std::uint64_t count) {
  fmt::print(bar_header);
  std::vector<double> closes(bar_assets);
  for (std::uint32_t asset = 0; asset < bar_assets; ++asset) closes[asset] = 10 + asset;
  RandomBars bars;
  for (std::uint64_t row = 0; row < count; ++row) {
    const std::uint64_t asset = row % bar_assets;
    const Bar bar =
        bars.next(start_ns + static_cast<std::int64_t>(row / bar_assets) * 4 * hour_ns, closes[asset]);
    closes[asset] = bar.close;
    fmt::print("{},SYM{:03},{:.2f},{:.2f},{:.2f},{:.2f},{:.0f}\n", bar.time_ns / second_ns, asset, bar.open,
               bar.high, bar.low, bar.close, bar.volume);
  }
}

bool write(std::string_view kind, std::uint64_t count) {
  if (count == 0) return false;
  if (kind == "month_of_trades") {
    write_trades(count, 30 * day_ns / static_cast<std::int64_t>(count));
  } else if (kind == "busy_trades") {
    write_trades(count, feeders::standard_spacing_ns);
  } else if (kind == "minute_bars") {
    write_minute_bars(count);
  } else if (kind == "4h_bars") {
    write_4h_bars(count);
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace tapeline::perf

int main(int argc, char** argv) try {
  if (argc == 3 && tapeline::perf::write(argv[1], std::stoull(argv[2])))
    return std::fflush(stdout) == 0 ? 0 : 1;
  std::fputs("usage: tapeline_peer_data month_of_trades|busy_trades|minute_bars|4h_bars ROWS\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tapeline_peer_data: %s\n", error.what());
  return 1;
}
