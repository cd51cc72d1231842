#include "engine/runtime/config.hpp"

#include <tapeline/error.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch_directory.hpp"

namespace tapeline::runtime {
namespace {

Config load(std::string_view text, const Shortcuts& shortcuts = {}) {
  const testing::ScratchDirectory directory;
  return load_config(directory.write("views.toml", text), shortcuts);
}

std::string refusal_of(std::string_view text, const Shortcuts& shortcuts = {}) {
  try {
    load(text, shortcuts);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

bool is(views::Quantile quantile, std::uint64_t numerator, std::uint64_t denominator) {
  return quantile.numerator == numerator && quantile.denominator == denominator;
}

std::string intervals_of(const views::CandleSettings& view) {
  std::string names;
  for (const views::Interval& interval : view.intervals) names += interval.name + ' ';
  return names;
}

TEST_CASE("with no file, or no view in it, the three views run with their defaults") {
  for (const Config& config : {load_config("", {}), load("# nothing\n")}) {
    CHECK(config.max_future_ns == 5 * minute_ns);
    const views::OutlierRule& rule = config.views.outliers.at(0).rule;
    CHECK(is(rule.quantile, 99, 100));
    CHECK((rule.days == 30 && rule.tz == "UTC" && rule.min_days == 1 && rule.min_trades == 1));
    CHECK(rule.field == views::OutlierRule::Field::amount);
    const views::CandleSettings& candles = config.views.candles.at(0);
    CHECK(intervals_of(candles) == "1m 4h ");
    CHECK((candles.offset_ns == 0 && candles.grace_ns == 2 * second_ns && candles.lateness_ns == hour_ns));
    CHECK((config.views.averages.at(0).last == 10 && !config.views.averages.at(0).weighted));
  }
}

TEST_CASE("every key of a configuration file takes effect") {
  const Config config = load(R"(
    max_future = "1h30m"
    [outliers.whales]
    quantile = 0.9995
    days = 7
    tz = "Asia/Tokyo"
    field = "notional"
    min_days = 3
    min_trades = 5_000
    [candles.session]
    intervals = ["5m", "1d", "3mo"]
    tz = "America/New_York"
    offset = "9h30m"
    grace = "500ms"
    lateness = "2d"
    [averages.size]
    last = 1_000_000
    field = "amount"
    weighted = true
  )");
  CHECK(config.max_future_ns == 90 * minute_ns);
  const views::OutlierSettings& whales = config.views.outliers.at(0);
  CHECK((whales.name == "whales" && is(whales.rule.quantile, 9'995, 10'000) && whales.rule.days == 7));
  CHECK((whales.rule.tz == "Asia/Tokyo" && whales.rule.field == views::OutlierRule::Field::notional));
  CHECK((whales.rule.min_days == 3 && whales.rule.min_trades == 5'000));
  const views::CandleSettings& session = config.views.candles.at(0);
  CHECK(intervals_of(session) == "5m 1d 3mo ");
  CHECK((session.name == "session" && session.tz == "America/New_York" &&
         session.offset_ns == 570 * minute_ns));
  CHECK((session.grace_ns == 500 * millisecond_ns && session.lateness_ns == 2 * day_ns));
  const views::AverageSettings& size = config.views.averages.at(0);
  CHECK((size.name == "size" && size.last == 1'000'000 && size.weighted));
  CHECK(size.field == views::AverageSettings::Field::amount);
}

TEST_CASE("a file that names views gets those views and no others") {
  const Config config = load("[averages.fast]\nlast = 5\n[averages.slow]\n");
  REQUIRE(config.views.averages.size() == 2);
  CHECK((config.views.averages[0].last == 5 && config.views.averages[1].last == 10));
  CHECK((config.views.outliers.empty() && config.views.candles.empty()));
}

TEST_CASE("a shortcut overrides every view that has the setting, but not an asset's own value") {
  const Config config =
      load(R"(
    [outliers.large]
    quantile = 0.5
    days = 7
    min_trades = 3
    [outliers.large.assets."BTC-USDT"]
    quantile = 0.999
    [candles.daily]
    tz = "Asia/Tokyo"
  )",
           {{"quantile", "0.9"}, {"days", "9"}, {"tz", "Europe/Oslo"}, {"intervals", "1h,1w"}});
  const views::OutlierSettings& large = config.views.outliers.at(0);
  CHECK((is(large.rule.quantile, 9, 10) && large.rule.days == 9 && large.rule.tz == "Europe/Oslo"));
  const views::OutlierRule& own = large.rule_by_asset.at("BTC-USDT");
  CHECK((is(own.quantile, 999, 1'000) && own.days == 9 && own.min_trades == 3));
  CHECK(config.views.candles.at(0).tz == "Europe/Oslo");
  CHECK(intervals_of(config.views.candles.at(0)) == "1h 1w ");
}

TEST_CASE("a mistake in a configuration file is reported with its line and its cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"\nquantile = 0.9", ":2: unknown key 'quantile'"},
      {"[outliers.a]\n\nquantil = 0.9", ":3: unknown key 'quantil'; the keys here are days, field"},
      {"[candles.a]\nlast = 3", ":2: unknown key 'last'"},
      {"[averages.a]\ntz = 'UTC'", ":2: unknown key 'tz'"},
      {"[outliers.a.assets.X]\nassets = 1", ":2: unknown key 'assets'"},
      {"[outliers]\nquantile = 0.9", ":2: 'quantile' is out of place; write [outliers.NAME]"},
      {"[[outliers]]", ":1: 'outliers' is out of place"},
      {"[outliers.a]\nassets = ['X']", ":2: 'assets' is out of place"},
      {"[outliers.a]\nquantile = 1.0", ":2: quantile: '1' is not a quantile"},
      {"[outliers.a]\nquantile = nan", ":2: quantile: 'nan' is not a quantile"},
      {"[outliers.a]\ndays = 0", ":2: days: '0' is not a whole number"},
      {"[outliers.a]\ndays = 2024-01-01", ":2: expected a string"},
      {"[outliers.a]\nfield = 'price'", ":2: field: 'price' is neither amount nor notional"},
      {"[outliers.a]\ntz = 'Mars/Olympus'", ":2: tz: "},
      {"\n[outliers.a]\nmin_days = 31", ":2: min_days (31) is more than days (30)"},
      {"[outliers.a]\nmin_days = 5\n[outliers.a.assets.X]\ndays = 2",
       ":3: min_days (5) is more than days (2)"},
      {"[outliers.a.assets.'']", ":1: an asset's name"},
      {"[candles.a]\nintervals = ['1m', '1m']", ":2: intervals: '1m' is given twice"},
      {"[candles.a]\nintervals = []", ":2: intervals: "},
      {"[candles.a]\noffset = '1d'", ":2: offset: '1d' is not an offset"},
      {"[candles.a]\ngrace = 2", ":2: grace: '2' is not a duration"},
      {"[candles.a]\nlateness = '-1h'", ":2: lateness: '-1h' is negative"},
      {"[averages.a]\nlast = 1_000_001", ":2: last: '1000001' is not a whole number from 1 to 1000000"},
      {"[averages.a]\nweighted = 'yes'", ":2: weighted: 'yes' is neither false nor true"},
      {"[averages.a]\n[candles.a]", ":2: two views are named 'a'"},
      {"[averages." + std::string(49, 'a') + "]", ":1: a view's name"},
      {"max_future = '-5m'", ":1: max_future: '-5m' is negative"},
      {"[averages.a]\nlast = = 3", ":2: "},
  };
  for (const auto& [text, cause] : mistakes)
    CHECK_THAT(refusal_of(text), ContainsSubstring("views.toml" + cause));
}

TEST_CASE("a mistake in a shortcut is reported with its flag") {
  CHECK_THAT(refusal_of("", {{"min_days", "many"}}), ContainsSubstring("--min-days: 'many'"));
  CHECK_THAT(refusal_of("", {{"intervals", "5"}}), ContainsSubstring("--interval: '5'"));
  CHECK_THAT(refusal_of("[candles.a]", {{"last", "3"}}), ContainsSubstring("--last: no view in"));
}

TEST_CASE("a configuration file that is not there is named") {
  const testing::ScratchDirectory directory;
  CHECK_THROWS_WITH(load_config(directory.path("absent.toml"), {}),
                    ContainsSubstring("absent.toml: no such file"));
}

}  // namespace
}  // namespace tapeline::runtime
