#include <map>

#include "tests/engine/views/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/average_model.hpp"
#include "tests/model/candle_scenario.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::AverageSettings;
using Field = AverageSettings::Field;
using Means = std::vector<std::optional<double>>;

// Also holds them to the model.
std::vector<Average> averages_for(const Records& records, const AverageSettings& view) {
  std::vector<Average> averages = Rig({.averages = {view}}).feed(records).averages;
  CHECK(fault_in_averages(records, averages, view) == no_fault);
  return averages;
}

Means means_of(const Records& records, const AverageSettings& view) {
  return each(averages_for(records, view), &Average::value);
}

Records trades_at_prices(const std::vector<double>& prices) {
  Records trades;
  for (const double price : prices) trades.push_back(trade(std::ssize(trades), price));
  return trades;
}

views::Settings every_kind(Random& random) {
  const auto last = [&] { return random.pick({1U, 2U, 3U, 10U, 16U, 17U, 50U}); };
  return {.averages = {{"price", last(), Field::price, false},
                       {"amount", last(), Field::amount, false},
                       {"weighted price", last(), Field::price, true},
                       {"weighted amount", last(), Field::amount, true}}};
}

// For even seeds the values are few, so that many records leave the multiset as it was.
Records random_records(std::uint64_t seed) {
  Records records = accepted(random_candle_scenario(seed, 400, 800).records);
  Random random(seed);
  for (Record& record : records) {
    if (seed % 2 == 0 && record.price) record.price = random.pick({-1.0, 0.1, 1e12});
    if (seed % 2 == 0 && record.amount) record.amount = random.pick({0.0, 0.3});
  }
  return records;
}

TEST_CASE("averages match a list of the last N, with late values, ties and replaced bars") {
  for (const std::uint64_t seed : seeds(60)) {
    CAPTURE(seed);
    Random random(seed);
    const views::Settings settings = every_kind(random);
    const Records records = random_records(seed);
    const std::vector<Average> averages = Rig(settings).feed(records).averages;
    for (const auto& view : settings.averages)
      REQUIRE(fault_in_averages(records, averages, view) == no_fault);
  }
}

struct SortedWindow {
  bool holds(std::int64_t time) const { return values.contains(time); }

  void replace(std::int64_t time, double value) {
    version += std::exchange(std::prev(values.upper_bound(time))->second, value) != value ? 1 : 0;
  }

  void add(std::int64_t time, double value) {
    values.emplace(time, value);
    version += values.size() <= last || values.extract(values.begin()).mapped() != value ? 1 : 0;
  }

  double mean() const {
    double sum = 0;
    for (const auto& entry : values) sum += entry.second;
    return sum / static_cast<double>(values.size());
  }

  std::size_t last;
  std::multimap<std::int64_t, double> values;
  std::uint64_t version = 0;
};

TEST_CASE("a window of several chunks matches a sorted list, whenever it is read") {
  for (const std::uint64_t seed : seeds(60)) {
    CAPTURE(seed);
    Random random(seed);
    const std::uint32_t last = random.pick({256U, 257U, 512U, 700U, 1'025U, 4'200U});
    const double reading_share = random.pick({last < 2'000 ? 1.0 : 0.1, 0.05, 0.002});
    const double late_share = random.pick({0.1, 1.0});
    const double replacing_share = random.pick({0.5, 0.0});
    views::LastValues window(last);
    SortedWindow expected{last};
    std::size_t wrong = 0;
    for (std::int64_t now = 0; now < 3 * last + 1'000; ++now) {
      const std::int64_t time =
          now - (random.chance(late_share) ? random.between(0, random.pick({5U, last / 2, last + 300})) : 0);
      const auto value = static_cast<double>(random.between(1, 20));  // so that sums are exact
      if (random.chance(replacing_share) && expected.holds(time)) {
        window.add_or_replace({time, value, 1});
        expected.replace(time, value);
      } else {
        window.add(time, value, 1);
        expected.add(time, value);
      }
      if (window.version() != expected.version ||
          (random.chance(reading_share) && window.mean() != expected.mean()))
        ++wrong;
    }
    REQUIRE(wrong == 0);
  }
}

TEST_CASE("a long window is saved in order while late values wait") {
  const auto saved = [](bool is_read) {
    Random random(1);
    views::LastValues window(600);
    for (std::int64_t now = 1'000; now < 2'000; ++now) {
      window.add(now - random.between(0, 50), random.normal(), 1);
      if (is_read) window.mean();
    }
    views::LastValues::Image image;
    window.freeze(image);
    ArchiveWriter out;
    image.write(out, false);
    return out.bytes;
  };
  CHECK(saved(false) == saved(true));
}

TEST_CASE("a mean is the same to the last bit however seldom it is asked for") {
  for (const std::uint64_t seed : seeds(40)) {
    CAPTURE(seed);
    Random random(seed);
    const views::Settings settings = every_kind(random);
    Rig always(settings);
    Rig seldom(settings);
    seldom.asks_for_averages = false;
    const double asking_share = random.pick({0.3, 0.05, 0.01});
    for (const Record& record : random_records(seed)) {
      always.feed({record});
      seldom.feed({record});
      if (!record.price || !random.chance(asking_share)) continue;
      const std::uint32_t asset = *always.views.catalog().find_asset(record.asset);
      const auto view = static_cast<std::uint32_t>(random.between(0, 3));
      REQUIRE(*seldom.views.averages().current(asset, view) == *always.views.averages().current(asset, view));
    }
    CHECK(seldom.results.averages.empty());
  }
}

TEST_CASE("an unchanged window publishes no new version") {
  const auto averages = averages_for(trades_at_prices({1, 2, 3, 1, 2, 6}), {.last = 3});
  CHECK(each(averages, &Average::value) == Means{1, 1.5, 2, 3});
  CHECK(each(averages, &Average::count) == std::vector<std::uint32_t>{1, 2, 3, 3});
  CHECK(each(averages, &Average::version) == std::vector<std::uint64_t>{1, 2, 3, 4});
}

TEST_CASE("a changed weight is a new version only of a weighted mean") {
  const Records trades{trade(0, 5, 1), trade(1, 5, 2)};
  CHECK(means_of(trades, {.last = 1}) == Means{5});
  CHECK(means_of(trades, {.last = 1, .weighted = true}) == Means{5, 5});
}

TEST_CASE("a huge value leaves no residue") {
  CHECK(means_of(trades_at_prices({1e300, 0.25, 0.5, 0, 0}), {.last = 2}) ==
        Means{1e300, 5e299, 0.375, 0.25, 0});
}

TEST_CASE("values whose sum overflows do no harm once they have left") {
  Rig rig({.averages = {{.last = 2}}});
  CHECK(rig.feed(trades_at_prices({1.5e308, 1.5e308, 1, 3})).averages.back().value == 2);
}

TEST_CASE("the last N are the last by time") {
  const Records trades{trade(10, 10), trade(30, 30), trade(20, 20), trade(5, 99), trade(40, 40)};
  CHECK(means_of(trades, {.last = 2}) == Means{10, 20, 25, 35});
}

TEST_CASE("of two values at one time the first to arrive is the first to leave") {
  const Records trades{trade(10, 2), trade(20, 10), trade(10, 4), trade(20, 20), trade(30, 40)};
  CHECK(means_of(trades, {.last = 2}) == Means{2, 6, 7, 15, 30});
}

TEST_CASE("a weighted mean with no weight is null") {
  const Records trades{trade(0, 10, 0), trade(1, 20, 3), trade(2, 40, 1), trade(3, 5, {}), trade(4, 6, 0)};
  CHECK(means_of(trades, {.last = 2, .weighted = true}) == Means{std::nullopt, 20, 25, 40, std::nullopt});
}

TEST_CASE("a mean of amounts skips trades with no price, and takes a missing amount as zero") {
  CHECK(means_of({trade(0, 1, 6), trade(1, {}, 100), trade(2, 1, {})}, {.field = Field::amount}) ==
        Means{6, 3});
}

TEST_CASE("a replaced bar replaces its value, unless it is the same or has left the window") {
  const Records bars{bar(0, 60, 1), bar(60, 60, 3),  bar(0, 60, 5),
                     bar(0, 60, 5), bar(120, 60, 7), bar(0, 60, 99)};
  CHECK(means_of(bars, {.last = 2}) == Means{1, 2, 4, 5});
}

TEST_CASE("the longest window gives its mean after every value, without drift") {
  // Summing the window anew for each value would take hours.
  views::LastValues window(views::max_last);
  const std::int64_t last = views::max_last;
  std::int64_t wrong_means = 0;
  for (std::int64_t number = 1; number <= 5 * last / 2; ++number) {
    window.add(number, double(number), 1);
    wrong_means += window.mean() == double(std::max(1L, number - last + 1) + number) / 2 ? 0 : 1;
  }
  CHECK(wrong_means == 0);
  CHECK(window.count() == views::max_last);
}

}  // namespace
}  // namespace tapeline::testing
