#include "tools/backtest/backtest.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tests/model/admission_model.hpp"
#include "tests/model/average_model.hpp"
#include "tests/model/candle_model.hpp"
#include "tests/model/candle_scenario.hpp"
#include "tests/model/market.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using Rejections = std::map<std::size_t, Outcome>;  // by the record's place in the list

class ListSource final : public feeders::Source {
 public:
  explicit ListSource(const Records& records, std::size_t batch_size = 1'500)
      : records_(&records), batch_size_(batch_size) {}

  feeders::Batch next() override {
    first_ += trades_.size() + bars_.size();
    trades_.clear();
    bars_.clear();
    for (std::size_t index = first_; index < std::min(records_->size(), first_ + batch_size_); ++index) {
      const Record& record = (*records_)[index];
      if (record.bar ? !trades_.empty() : !bars_.empty()) break;
      if (record.bar) {
        bars_.push_back(record.as_bar(handle_of(record.asset)));
      } else {
        trades_.push_back(record.as_trade(handle_of(record.asset)));
      }
    }
    return {trades_, bars_};
  }

  std::string_view asset_name(std::uint32_t index) const override { return names_.at(index); }
  void reject(std::size_t index, Outcome cause) override { rejections[first_ + index] = cause; }
  feeders::Progress progress() const override { return {}; }

  Rejections rejections;

 private:
  Asset handle_of(const std::string& name) {
    const auto index = std::find(names_.begin(), names_.end(), name) - names_.begin();
    if (index == std::ssize(names_)) names_.push_back(name);
    return {static_cast<std::uint32_t>(index)};
  }

  const Records* records_;
  std::size_t batch_size_;
  std::size_t first_ = 0;
  std::vector<Trade> trades_;
  std::vector<Bar> bars_;
  std::vector<std::string> names_;
};

std::vector<Candle> final_candles(const Records& records, const std::vector<views::CandleSettings>& views,
                                  std::size_t batch_size = 1'500) {
  ListSource source(records, batch_size);
  std::vector<Candle> candles;
  backtest::find_candles(backtest::records_of(source), {.candles = views},
                         [&](const Candle& candle) { candles.push_back(candle); });
  return candles;
}

CandleScenario small_scenario(std::uint64_t seed) {
  Random random(seed);
  return random_candle_scenario(seed, random.pick({0, 500, 500}), random.pick({0, 20, 800}));
}

TEST_CASE("final candles match a GROUP BY, and are the same to the last bit at any lateness and batching") {
  for (const std::uint64_t seed : seeds(114)) {
    CAPTURE(seed);
    auto [view, records] = small_scenario(seed);
    const std::vector<Candle> candles = final_candles(records, {view});
    REQUIRE(fault_in_candles(accepted(records), candles, view) == no_fault);
    for (const std::int64_t lateness_ns : {0L, hour_ns, 3'000 * day_ns}) {
      CAPTURE(lateness_ns);
      view.lateness_ns = lateness_ns;
      REQUIRE((final_candles(records, {view}, 1 + seed % 20) == candles));
    }
  }
}

TEST_CASE("final candles do not depend on arrival order, ties aside") {
  for (const std::uint64_t seed : seeds(57)) {
    CAPTURE(seed);
    const auto [view, given] = small_scenario(seed);
    Records records;
    std::set<std::pair<std::string, std::int64_t>> times;
    for (const Record& record : accepted(given)) {
      if (times.emplace(record.asset, record.time_ns).second) records.push_back(record);
    }
    Records reordered(records.rbegin(), records.rend());
    REQUIRE(fault_in_candles(records, final_candles(reordered, {view}), view) == no_fault);
    std::shuffle(reordered.begin(), reordered.end(), Random(seed).engine());
    REQUIRE(fault_in_candles(records, final_candles(reordered, {view}), view) == no_fault);
  }
}

TEST_CASE("bars that have gone to disk can still be replaced, and loading them twice changes nothing") {
  for (const std::uint64_t seed : seeds(5)) {
    CAPTURE(seed);
    auto [view, bars] = random_candle_scenario(seed, 9'000, 0);
    Records twice = bars;
    twice.insert(twice.end(), bars.begin(), bars.end());
    REQUIRE((final_candles(twice, {view}) == final_candles(bars, {view})));

    for (std::size_t index = 0; index < 9'000; index += 97) {
      Record corrected = bars[index];
      corrected.bar->high = corrected.bar->low;
      corrected.amount = 1;
      bars.push_back(corrected);
    }
    REQUIRE(fault_in_candles(bars, final_candles(bars, {view}), view) == no_fault);
  }
}

TEST_CASE("final candles come closed and numbered, by start, asset name, view and interval") {
  const std::int64_t start_ns = 20'000 * day_ns;
  const Records trades{{start_ns + minute_ns, "B", 1}, {start_ns, "B", 1}, {start_ns, "A", 1}};
  std::vector<std::string> found;
  for (const Candle& candle : final_candles(trades, {{"z"}, {"y", {views::Interval::parse("1d")}}})) {
    found.push_back(candle.asset.str() + ' ' + candle.view.str() + ' ' + candle.interval.str());
    CHECK(candle.seq == found.size());
    CHECK(candle.closed);
    CHECK(candle.revision == 0);
  }
  CHECK(found ==
        std::vector<std::string>{"A z 1m", "A z 4h", "A y 1d", "B z 1m", "B z 4h", "B y 1d", "B z 1m"});
}

// With repeated ids, and new assets in the middle of batches.
Records untidy_records(std::uint64_t seed) {
  Records records = random_candle_scenario(seed, 700, 2'500).records;
  Random random(seed);
  for (Record& record : records) {
    if (random.chance(0.03)) record.asset += std::to_string(random.between(0, 20));
    if (!record.bar) record.trade_id = random.between(0, 5'000);
  }
  return records;
}

TEST_CASE("alerts and averages match their models over the accepted records") {
  const views::Settings settings = views::Settings::defaults();
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    const Records records = untidy_records(seed);
    std::vector<Alert> alerts;
    ListSource for_alerts(records);
    backtest::find_alerts(backtest::records_of(for_alerts), settings,
                          [&](const Alert& alert) { alerts.push_back(alert); });
    REQUIRE(fault_in_alerts(accepted(records), alerts) == no_fault);

    std::vector<Average> averages;
    ListSource for_averages(records);
    backtest::find_averages(backtest::records_of(for_averages), settings,
                            [&](const Average& average) { averages.push_back(average); });
    REQUIRE(fault_in_averages(accepted(records), averages) == no_fault);
  }
}

TEST_CASE("every record is counted, and the source hears which ones were rejected") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Records records = untidy_records(seed);
    // Long batches of one kind, so that rejections also fall beyond a batch's first block.
    std::stable_partition(records.begin(), records.end(),
                          [&](const Record& record) { return record.bar.has_value() == (seed % 2 == 0); });
    Counts counts;
    Rejections rejections;
    for (const Outcome outcome : expected_outcomes(records)) {
      if (outcome > Outcome::duplicate) rejections[counts.total()] = outcome;
      ++counts[outcome];
    }
    ListSource source(records);
    REQUIRE(backtest::find_alerts(backtest::records_of(source), {}, [](const Alert&) {}).by_outcome ==
            counts.by_outcome);
    REQUIRE(source.rejections == rejections);
  }
}

}  // namespace
}  // namespace tapeline::testing
