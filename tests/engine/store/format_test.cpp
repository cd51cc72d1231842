// Every later version must open tests/fixtures/format-1, so neither it nor what is expected of it may change.
// For a new format, point the hidden test at a new folder and run: store_tests "[make-fixture]"
#include "engine/store/directory.hpp"
#include "engine/store/shard_store.hpp"
#include "tests/engine/store/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* fixture = TAPELINE_FIXTURES "/format-1";
constexpr std::size_t records_in_fixture = 360;

// Every setting has a value other than its default somewhere.
runtime::Config fixture_config() {
  using views::Interval;
  const views::OutlierRule notional{{3, 4}, 2, "Asia/Tokyo", views::OutlierRule::Field::notional, 2, 5};
  const std::vector intervals{Interval::parse("4h"), Interval::parse("1d"), Interval::parse("1w"),
                              Interval::parse("1mo")};
  return {.views = {{{"large", {.quantile = {9, 10}}, {}}, {"own", {}, {{"A1", notional}}}},
                    {{"session", intervals, "America/New_York", 570 * minute_ns, day_ns, 2 * hour_ns}},
                    {{"price", 4, views::AverageSettings::Field::price, true},
                     {"size", 3, views::AverageSettings::Field::amount, false}}}};
}

// Each follows from its number alone, since a library may change its random distributions. Bars and then
// trades, with some of both that are late, repeated or overlap the other kind.
Records fixture_records(std::size_t count) {
  Records records;
  for (std::int64_t number = 0; number < static_cast<std::int64_t>(count); ++number) {
    const std::int64_t hours = number - (number % 11 == 10 ? 40 : 0);
    const double price = 100 + static_cast<double>(number * 37 % 101) / 4;
    Record record = bar_at(midnight_ns + hours * hour_ns, price);
    if (number % 61 == 60) record.time_ns = midnight_ns + number % 4 * hour_ns;
    if (number >= 60 && number % 61 != 60) {
      record = {record.time_ns + number, {}, price, static_cast<double>(1 + number * 53 % 97) / 10};
      if (number % 3 != 0) record.user_id = "user-" + std::to_string(number % 13);
      if (number % 7 != 0) record.trade_id = number - (number % 17 == 0 ? 8 : 0);
      if (number % 29 == 0) record.price.reset();
    }
    record.asset = 'A' + std::to_string(number % 4);
    records.push_back(record);
  }
  return records;
}

// Each at the position of its number.
Counts publish_from(const StoreRig& rig, std::size_t first, std::size_t end) {
  const Records records = fixture_records(end);
  Producer producer = rig.engine().producer("feed");
  const auto publish_at = [&](auto record, std::uint64_t position) {
    record.position = position;
    producer.publish(record);
  };
  for (std::size_t number = first; number < end; ++number) {
    const Record& record = records[number];
    const Asset asset = producer.asset(record.asset);
    record.bar ? publish_at(record.as_bar(asset), number) : publish_at(record.as_trade(asset), number);
  }
  return producer.flush();
}

void check_answers(const StoreRig& rig, std::size_t count) {
  const Records records = accepted(fixture_records(count));
  const views::Settings settings = fixture_config().views;
  const std::vector<Alert> alerts = rig.ask<Alert>();
  CHECK(fault_in_trades(records, rig.ask<StoredTrade>()) == no_fault);
  for (const views::OutlierSettings& view : settings.outliers)
    CHECK(fault_in_alerts(records, alerts, view) == no_fault);
  CHECK(is_dense(alerts));
  CHECK(std::ranges::all_of(alerts, [](const Alert& alert) { return alert.published_at_ns > midnight_ns; }));
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), settings.candles[0]) == no_fault);
  CHECK(fault_in_thresholds(records, rig.ask<Threshold>(), settings.outliers[0]) == no_fault);
  for (const views::AverageSettings& view : settings.averages)
    CHECK(fault_in_stored_averages(records, rig, view) == no_fault);
  for (const std::uint32_t shard : {0, 1}) CHECK(is_dense(history_of<Candle>(rig.directory(), shard)));
}

TEST_CASE("a data directory of format 1 can be read, and an engine goes on from it") {
  StoreRig rig(2);
  fs::copy(fixture, rig.directory(), fs::copy_options::recursive);
  for (const std::uint32_t number : {0, 1}) {
    const store::ShardStore shard(store::shard_folder(rig.directory(), number), {});
    CHECK(to_bytes(shard.schema().settings) == to_bytes(fixture_config().views));
    CHECK((shard.inventory().snapshots.size() == 2 && shard.journal().end() > shard.position()));
  }
  check_answers(rig, records_in_fixture);

  rig.start(fixture_config());
  Counts counts;
  for (const Outcome outcome : expected_outcomes(fixture_records(records_in_fixture))) ++counts[outcome];
  REQUIRE((counts.duplicate() > 0 && counts.rejected() > 0));
  CHECK(rig.engine().status_of("feed").counts == counts);
  CHECK(rig.engine().producer("feed").resume_position() == records_in_fixture);
  publish_from(rig, 300, 500);
  check_answers(rig, 500);
  rig.stop();
  check_answers(rig, 500);
}

TEST_CASE("make the fixture", "[.][make-fixture]") {
  REQUIRE_FALSE(fs::exists(fixture));
  StoreRig rig(2);
  // Each stop leaves a snapshot. The copy is made while the third engine runs, so it has a tail.
  for (std::size_t first = 0; first < records_in_fixture; first += records_in_fixture / 3) {
    rig.start(fixture_config());
    publish_from(rig, first, first + records_in_fixture / 3);
  }
  fs::copy(rig.directory(), fixture, fs::copy_options::recursive);
}

}  // namespace
}  // namespace tapeline::testing
