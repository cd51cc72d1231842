// Views that were saved and loaded go on as if they had never stopped.
#include <array>
#include <memory>
#include <thread>

#include "tests/engine/views/image_rig.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::AssetImage;
using views::Settings;

void restart(std::unique_ptr<Rig>& rig, const Settings& settings) {
  auto next = std::make_unique<Rig>(settings);
  load_all(*next, *rig, settings);
  rig = std::move(next);
}

void check_with_restarts(std::uint64_t seed, const Scenario& scenario, std::int64_t longest_run) {
  CAPTURE(seed);
  Random random(seed);
  Rig steady(scenario.settings);
  auto restarted = std::make_unique<Rig>(scenario.settings);
  for (std::int64_t done = 0, run = 0; done < std::ssize(scenario.records); done += run) {
    CAPTURE(done);
    run = random.between(1, longest_run);
    const Records records = slice(scenario.records, done, done + run);
    REQUIRE(results_of(*restarted, records) == results_of(steady, records));
    if (random.chance(0.3)) {
      const std::int64_t time_ns = records.back().time_ns + random.between(0, hour_ns);
      for (Rig* rig : {&steady, restarted.get()}) rig->pass_silence(records.back().asset, time_ns);
      REQUIRE(restarted->results.candles == steady.results.candles);
    }
    restart(restarted, scenario.settings);
    REQUIRE(restarted->forming() == steady.forming());
  }
}

// One asset over some weeks, with averages that span several chunks and segments.
Scenario long_scenario(std::uint64_t seed) {
  Scenario scenario{Settings::defaults(), random_trades(seed, {.records = 30'000,
                                                               .assets = 1,
                                                               .mean_step_ns = minute_ns,
                                                               .gap_share = 0.0001,
                                                               .longest_gap_ns = 8 * day_ns,
                                                               .late_share = 0.02,
                                                               .latest_ns = 8 * day_ns})};
  Random random(seed);
  scenario.settings.outliers[0].rule.days = 5;
  scenario.settings.candles[0].lateness_ns = day_ns;
  scenario.settings.averages = {{"chunks", random.pick({256U, 257U, 700U, 4'096U})},
                                {"segments", random.pick({4'097U, 8'192U, 9'000U}), {}, true}};
  for (std::int64_t index = 0; Record & record : scenario.records) {
    record.trade_id = ++index - (random.chance(0.1) ? random.between(0, 6'000) : 0);
  }
  return scenario;
}

TEST_CASE("restarts at any point change no result") {
  for (const std::uint64_t seed : seeds(40)) check_with_restarts(seed, random_scenario(seed), 100);
}

TEST_CASE("restarts change no result of long averages, full lists of ids or expiring days") {
  for (const std::uint64_t seed : seeds(6)) check_with_restarts(seed, long_scenario(seed), 3'000);
}

TEST_CASE("restarts change no result when thousands of bars are held") {
  for (const std::uint64_t seed : seeds(3)) {
    const views::CandleSettings view{.lateness_ns = 2 * day_ns};
    const Market market{.records = 12'000,
                        .assets = 1,
                        .mean_step_ns = minute_ns,
                        .tick_ns = minute_ns,
                        .gap_share = 0,
                        .late_share = 0.3,
                        .latest_ns = 4 * day_ns};
    check_with_restarts(seed, {{.candles = {view}}, random_bars(seed, market)}, 2'000);
  }
}

TEST_CASE("restarts change nothing for a lot size that overflows its counter") {
  Scenario scenario{{.outliers = {{.rule = {.days = 2}}}}, {}};
  for (std::int64_t second = 0; second < 250'000; ++second)
    scenario.records.push_back(trade(second * 2 / 3, 1, second % 50 == 0 ? double(second % 977) : 100));
  check_with_restarts(1, scenario, 60'000);
}

TEST_CASE("alerts across restarts are those of the model") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    const Settings settings{.outliers = {{}}};
    const Records records = random_trades(seed);
    auto rig = std::make_unique<Rig>(settings);
    std::vector<Alert> alerts;
    for (std::int64_t done = 0; done < std::ssize(records); done += 50, restart(rig, settings)) {
      for (const Alert& alert : rig->feed(slice(records, done, done + 50)).alerts) alerts.push_back(alert);
    }
    REQUIRE(fault_in_alerts(records, alerts) == no_fault);
  }
}

TEST_CASE("an image stays as it was frozen, and holding it changes no result") {
  for (const std::uint64_t seed : seeds(8)) {
    CAPTURE(seed);
    Random random(seed);
    const auto [settings, records] = seed % 2 == 0 ? random_scenario(seed) : long_scenario(seed);
    Rig rig(settings);
    Rig undisturbed(settings);
    std::array<std::pair<AssetImage, std::string>, 3> held;
    for (std::int64_t done = 0, run = 0; done < std::ssize(records); done += run) {
      run = random.between(1, std::ssize(records) / 10);
      const Records next = slice(records, done, done + run);
      REQUIRE(results_of(rig, next) == results_of(undisturbed, next));
      auto& [image, bytes] = held.at(random.between(0, 2));
      if (!bytes.empty()) REQUIRE((bytes_of(image) == bytes));
      rig.views.freeze(0, image);
      bytes = bytes_of(image);
    }
  }
}

TEST_CASE("an image is written while its asset changes") {
  const auto [settings, records] = long_scenario(1);
  Rig rig(settings);
  rig.feed(slice(records, 0, 1));
  AssetImage image;
  for (std::int64_t done = 1; done < std::ssize(records); done += 5'000) {
    rig.views.freeze(0, image);
    const std::string expected = bytes_of(image);
    std::string written;
    std::thread writer([&image, &written] { written = bytes_of(image); });
    rig.feed(slice(records, done, done + 5'000));
    writer.join();
    image.clear();
    REQUIRE((written == expected));
  }
}

TEST_CASE("an empty image loads under any settings, and one trade takes under 100 bytes") {
  const Settings settings = Settings::defaults();
  Rig rig(settings);
  load_image(rig, "X", bytes_of({}), {});
  CHECK(image_of(rig) == bytes_of({}));
  rig.feed({trade(1, 101.37, 0.123)});
  CHECK(image_of(rig).size() < 100);

  AssetImage image;
  rig.views.freeze(0, image);
  image.clear();
  CHECK(bytes_of(image) == bytes_of({}));
}

TEST_CASE("a damaged image is refused or loaded, and the views go on") {
  for (const std::uint64_t seed : seeds(4)) {
    Random random(seed);
    const auto [settings, records] = random_scenario(seed);
    Rig saved(settings);
    saved.feed(slice(records, 0, 400));
    const std::string image = image_of(saved);
    const std::string_view asset = saved.views.catalog().asset(0);
    for (int round = 0; round < 100; ++round) {
      const std::int64_t place = random.between(0, std::ssize(image) - 1);
      CAPTURE(seed, place);
      Rig cut(settings);
      CHECK_THROWS_AS(load_image(cut, asset, image.substr(0, place), settings), Malformed);

      std::string damaged = image;
      damaged[place] = static_cast<char>(random.between(0, 255));
      Rig rig(settings);
      try {
        load_image(rig, asset, damaged, settings);
      } catch (const Malformed&) {
        // What was loaded until then must still be safe to use.
      }
      rig.feed(slice(records, 400, 600));
    }
  }
}

}  // namespace
}  // namespace tapeline::testing
