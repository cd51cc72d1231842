// The parts of the harness that need no engine.
#include <map>
#include <numeric>
#include <set>

#include "feeders/generator.hpp"
#include "perf/harness/hgrm.hpp"
#include "perf/harness/load.hpp"
#include "perf/harness/placement.hpp"
#include "perf/harness/plots.hpp"
#include "perf/harness/schedule.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::perf {
namespace {

using Cores = std::vector<runtime::Core>;
constexpr std::int64_t spacing_ns = feeders::standard_spacing_ns;
constexpr std::uint64_t lap = 1 << 21;

Distribution one_to(std::uint32_t most) {
  Samples samples(most);
  std::iota(samples.rbegin(), samples.rend(), 1);
  return Distribution(samples);
}

// Its assets have the generator's numbers, and trade 0 has time 0.
Load make_load(const LoadShape& shape) {
  Load load(shape);
  load.bind([index = 0U](std::string_view) mutable { return Asset{index++}; });
  load.set_times(0, 0, spacing_ns);
  return load;
}

std::vector<Trade> take(Load& load, std::uint64_t end) {
  std::vector<Trade> trades;
  while (load.next_number() < end) std::ranges::copy(load.next(end), std::back_inserter(trades));
  return trades;
}

void skip(Load& load, std::uint64_t end) {
  while (load.next_number() < end) load.next(end);
}

TEST_CASE("a percentile is the least sample that so many do not exceed") {
  const Percentiles percentiles = one_to(1'000).percentiles();
  CHECK(std::vector{percentiles.p50, percentiles.p99, percentiles.p999, percentiles.max} ==
        std::vector<std::uint64_t>{500, 990, 999, 1'000});
  CHECK(one_to(1'000).at(0) == 1);
  CHECK(one_to(11).at(0.5) == 6);
  CHECK(one_to(11).at(0.99) == 11);
}

TEST_CASE("a burst is due all at once, at the same mean rate") {
  const Schedule even({.rate = 1e6}, 0.5);
  const Schedule bursts({.rate = 1e6, .burst = 100}, 0.5);
  CHECK(even.due_ticks(0) == 2'000);
  CHECK(bursts.due_ticks(0) == bursts.due_ticks(99));
  CHECK(bursts.due_ticks(100) == 400'000);
  CHECK(bursts.due_ticks(999) == even.due_ticks(999));
  CHECK(bursts.due_by(399'999, 1'000) == 100);
  CHECK(bursts.due_by(400'001, 1'000) == 200);
  CHECK(bursts.due_by(400'001, 150) == 150);
  CHECK(Schedule({}, 0.5).due_by(0, 150) == 150);
}

TEST_CASE("a round, and the part of it that is not counted, are whole bursts") {
  const std::uint32_t burst = GENERATE(1, 7, 3'000, 100'000);
  const Round round({.rate = 1e6, .burst = burst});
  CHECK(round.trades() >= 100'000);
  CHECK(round.trades() % burst == 0);
  CHECK(round.warm_up_trades() % burst == 0);
  CHECK(round.warm_up_trades() > 0);
  CHECK(round.warm_up_trades() <= round.trades() / 10);
}

TEST_CASE("shards take the last cores, and share only when there are too few") {
  const Cores allowed{0, 2, 4, 6};
  CHECK(cores_for_shards(2, allowed) == Cores{4, 6});
  CHECK(cores_for_shards(5, allowed) == Cores{0, 2, 4, 6, 0});
  CHECK_FALSE(are_cores_shared(Cores{4, 6}, 2, allowed.size()));
  CHECK(are_cores_shared(Cores{4, 6}, 3, allowed.size()));
  CHECK(are_cores_shared(Cores{6, 6}, 1, allowed.size()));
}

TEST_CASE("the load starts as the generator does, and a later lap gives each asset other amounts") {
  constexpr std::size_t count = 256;
  Load load = make_load({});
  feeders::Generator generator({.count = count});
  const auto generated = generator.next().trades;
  const std::vector<Trade> first = take(load, count);
  skip(load, lap);
  const std::vector<Trade> second = take(load, lap + count);
  REQUIRE(second.size() == count);

  const auto fields = [](const Trade& trade) {
    return std::tuple(trade.time_ns, trade.asset.index, trade.amount, trade.user_id, trade.trade_id);
  };
  CHECK(std::ranges::equal(first, generated, {}, fields, fields));
  for (std::size_t index = 0; index < count; ++index) {
    CHECK(second[index].time_ns == static_cast<std::int64_t>(lap + index) * spacing_ns);
    CHECK(second[index].asset == first[index].asset);
    CHECK(second[index].amount != first[index].amount);
  }
}

TEST_CASE("producers share out every trade once, and each asset has one of them and stays in order") {
  constexpr std::uint32_t producers = 5;
  constexpr std::uint64_t first = lap - 3;  // so that some shares begin in the next lap
  constexpr std::uint64_t count = 5'000;
  Load whole = make_load({.assets = 20});
  skip(whole, first);

  std::multiset<std::int64_t> times;
  std::map<std::uint32_t, std::set<std::uint32_t>> producers_by_asset;
  for (std::uint32_t producer = 0; producer < producers; ++producer) {
    Load load = whole;
    load.keep_share(producer, producers);
    const std::vector<Trade> trades = take(load, first + count);
    CHECK(trades.size() > count / producers / 2);
    CHECK(std::ranges::is_sorted(trades, {}, &Trade::time_ns));
    for (const Trade& trade : trades) {
      times.insert(trade.time_ns);
      producers_by_asset[trade.asset.index].insert(producer);
    }
  }
  CHECK(std::ranges::equal(times, take(whole, first + count), {}, {}, &Trade::time_ns));
  for (const auto& entry : producers_by_asset) CHECK(entry.second.size() == 1);
}

TEST_CASE("the load has the user ids, trade ids and lateness that are asked for") {
  Load load = make_load({.user_id_bytes = 128, .trade_ids = true, .late = 0.1});
  const std::vector<Trade> trades = take(load, 10'000);
  std::set<std::string_view> user_ids;
  std::vector<std::int64_t> delays_ns;
  for (const Trade& trade : trades) {
    user_ids.insert(trade.user_id);
    const std::int64_t delay_ns = load.time_of(trade.trade_id.value()) - trade.time_ns;
    if (delay_ns != 0) delays_ns.push_back(delay_ns);
  }
  CHECK(trades.front().user_id.size() == 128);
  CHECK(user_ids.size() > 9'000);
  CHECK((delays_ns.size() > 850 && delays_ns.size() < 1'150));
  CHECK(std::ranges::min(delays_ns) > 0);
  CHECK(std::ranges::max(delays_ns) > 4 * minute_ns);
  CHECK(std::ranges::max(delays_ns) <= 5 * minute_ns);
}

TEST_CASE("the .hgrm text has HdrHistogram's columns, steps and summary, in microseconds") {
  CHECK(to_hgrm(Distribution({4'000, 250, 1'500, 250})) ==
        "       Value     Percentile TotalCount 1/(1-Percentile)\n"
        "\n"
        "       0.250 0.000000000000          2           1.00\n"
        "       0.250 0.100000000000          2           1.11\n"
        "       0.250 0.200000000000          2           1.25\n"
        "       0.250 0.300000000000          2           1.43\n"
        "       0.250 0.400000000000          2           1.67\n"
        "       0.250 0.500000000000          2           2.00\n"
        "       1.500 0.550000000000          3           2.22\n"
        "       1.500 0.600000000000          3           2.50\n"
        "       1.500 0.650000000000          3           2.86\n"
        "       1.500 0.700000000000          3           3.33\n"
        "       1.500 0.750000000000          3           4.00\n"
        "       4.000 0.775000000000          4           4.44\n"
        "       4.000 1.000000000000          4\n"
        "#[Mean    =        1.500, StdDeviation   =        1.531]\n"
        "#[Max     =        4.000, Total count    =            4]\n");
}

TEST_CASE("a plot's axes span its samples") {
  const std::string svg = plot_percentiles(one_to(1'000'000), one_to(900), one_to(5'000), "a < b");
  for (const std::string text : {">0%<", ">99.99%<", ">1 ns<", ">1 ms<", ">floor<", "a &#60; b", "</svg>"})
    CHECK_THAT(svg, ContainsSubstring(text));
  CHECK_THAT(svg, !ContainsSubstring("99.999%") && !ContainsSubstring(">100 ms<"));
  CHECK(svg.size() < 10'000);
}

TEST_CASE("one sample of zero, or one rate, can be plotted") {
  const Distribution zero(Samples{0});
  const std::vector<SweepPoint> points{{2e6, zero.percentiles(), zero.percentiles()}};
  for (const std::string& svg : {plot_percentiles({}, zero, zero, ""), plot_sweep(points, "")})
    CHECK_THAT(svg, !ContainsSubstring("nan") && !ContainsSubstring("inf"));
  CHECK_THAT(plot_sweep(points, ""), ContainsSubstring(">2M<"));
}

}  // namespace
}  // namespace tapeline::perf
