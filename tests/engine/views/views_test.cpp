// All views together: results depend on the order of each asset's records, and on nothing else.
#include <map>
#include <numeric>

#include "tests/engine/views/image_rig.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

// Leaves out what is counted by shard.
void sort_by_asset(const Results& results, std::map<std::string, Results>& by_asset) {
  for (Alert alert : results.alerts) {
    alert.seq = 0;
    by_asset[alert.asset.str()].alerts.push_back(alert);
  }
  for (const Candle& candle : results.candles) by_asset[candle.asset.str()].candles.push_back(candle);
  for (const Average& average : results.averages) by_asset[average.asset.str()].averages.push_back(average);
}

std::map<std::string, Results> run_in_shards(const Scenario& scenario, std::size_t shards) {
  std::map<std::string, Results> by_asset;
  for (std::size_t shard = 0; shard < shards; ++shard) {
    Records own = scenario.records;
    std::erase_if(
        own, [&](const Record& record) { return std::hash<std::string>()(record.asset) % shards != shard; });
    const Results results = Rig(scenario.settings).feed(own);
    std::vector<std::uint64_t> dense(results.alerts.size());
    std::iota(dense.begin(), dense.end(), 1);
    REQUIRE(each(results.alerts, &Alert::seq) == dense);
    sort_by_asset(results, by_asset);
  }
  return by_asset;
}

TEST_CASE("any batching gives the same results in the same order") {
  for (const std::uint64_t seed : seeds(20)) {
    const auto [settings, records] = random_scenario(seed);
    const Results one_by_one = Rig(settings).feed(records, 1);
    for (const std::uint32_t most_rows : {3U, 12U, 100U, UINT32_MAX / 2}) {
      CAPTURE(seed, most_rows);
      REQUIRE(Rig(settings).feed(records, most_rows) == one_by_one);
    }
  }
}

TEST_CASE("any number of shards gives each asset the same results, and each shard a dense seq") {
  for (const std::uint64_t seed : seeds(15)) {
    CAPTURE(seed);
    const Scenario scenario = random_scenario(seed);
    const auto in_one = run_in_shards(scenario, 1);
    for (const std::size_t shards : {2, 3, 4}) REQUIRE((run_in_shards(scenario, shards) == in_one));
  }
}

TEST_CASE("fresh views given the same blocks reproduce everything, whatever their clock says") {
  for (const std::uint64_t seed : seeds(15)) {
    CAPTURE(seed);
    Random random(seed);
    const auto [settings, records] = random_scenario(seed);
    Rig live(settings);
    live.keeps_blocks = true;
    for (auto next = records.begin(); next != records.end();) {
      const auto end = next + random.between(1, std::min(200L, records.end() - next));
      const Record& last = end[-1];
      live.limits.latest_ns = last.time_ns;
      live.feed({std::exchange(next, end), end}, 20);
      live.pass_silence(last.asset, last.time_ns + random.between(0, hour_ns));
      if (random.chance(0.2)) live.name_feed(0, random.pick({"", "venue"}));
    }
    Rig recovered(settings);
    recovered.replay(live);
    REQUIRE(recovered.results == live.results);
    REQUIRE(recovered.forming() == live.forming());
  }
}

}  // namespace
}  // namespace tapeline::testing
