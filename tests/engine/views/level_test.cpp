// Thresholds that are asked for, and not brought by an alert.
#include <algorithm>
#include <set>

#include "tests/engine/views/image_rig.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::Quantile;

struct Window {
  std::vector<double> amounts;  // rising
  std::set<std::int64_t> days;
};

Window window_of(Records trades, std::int64_t days) {
  std::erase_if(trades, [](const Record& trade) { return trade.amount.value_or(0) == 0; });
  const std::int64_t today = std::ranges::max(trades, {}, &Record::time_ns).time_ns / day_ns;
  Window window;
  for (const Record& trade : trades) {
    if (trade.time_ns / day_ns <= today - days) continue;
    window.amounts.push_back(*trade.amount);
    window.days.insert(trade.time_ns / day_ns);
  }
  std::ranges::sort(window.amounts);
  return window;
}

TEST_CASE("a level is the bucket of the exact quantile") {
  for (const std::uint64_t seed : seeds(10)) {
    const Records trades = random_trades(seed, {.assets = 1});
    Rig rig({.outliers = {{}}});
    for (std::int64_t done = 100; done <= std::ssize(trades); done += 100) {
      rig.feed(slice(trades, done - 100, done));
      const Window window = window_of(slice(trades, 0, done), 30);
      for (const char* text : {"0.000000000000001", "0.25", "0.5", "0.99", "0.999999999999999"}) {
        CAPTURE(seed, done, text);
        const Quantile quantile = Quantile::parse(text);
        const double exact =
            window.amounts[window.amounts.size() * quantile.numerator / quantile.denominator];
        const views::Level level = rig.views.outliers().level(0, 0, quantile).value();
        REQUIRE(level.threshold == views::lower_bound_of(views::bucket_of(exact)));
        REQUIRE(level.quantile.numerator == quantile.numerator);
        REQUIRE(level.samples == window.amounts.size());
        REQUIRE(level.days == window.days.size());
      }
      REQUIRE(rig.views.outliers().level(0, 0, std::nullopt)->threshold ==
              rig.views.outliers().level(0, 0, Quantile{})->threshold);
    }
  }
}

TEST_CASE("a level follows its asset's own rule, and an empty window has none") {
  Rig rig({.outliers = {{}, {"own", {}, {{"X", {.quantile = {1, 10}}}}}}});
  const views::Outliers& outliers = rig.views.outliers();
  CHECK(outliers.view_count() == 2);
  rig.feed({trade(0, 1, std::nullopt)});
  CHECK_FALSE(outliers.level(0, 1, std::nullopt));
  CHECK_FALSE(outliers.level(0, 1, Quantile{}));

  rig.feed({trade(1, 1, 2), trade(2, 1, 8)});
  const views::Level level = outliers.level(0, 1, std::nullopt).value();
  CHECK(level.view == "own");
  CHECK(level.quantile.denominator == 10);
  CHECK(level.threshold == 2);
}

TEST_CASE("a histogram finds a rank among counts past 2^32") {
  constexpr std::int64_t many = std::int64_t{5} << 32;
  views::PagePool pool;
  views::Histogram histogram(pool);
  histogram.add_settled(9'000, many);
  histogram.add_settled(700, 1);
  CHECK(histogram.find_largest(many).bucket == 9'000);
  CHECK(histogram.find_largest(many + 1).bucket == 700);
  CHECK(histogram.find_largest(many + 1).above == many);
}

}  // namespace
}  // namespace tapeline::testing
