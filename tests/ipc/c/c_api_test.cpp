// The C API gives what the C++ client gives, and refuses what makes no sense.
#include <cmath>
#include <cstring>
#include <tuple>

#include "ipc/input_ring.hpp"
#include "tests/ipc/c/c_clients.hpp"
#include "tests/support/catch.hpp"

extern "C" tapeline_status round_trip_in_c99(const char* engine, int64_t time_ns, tapeline_alert* alert);

namespace tapeline::testing {
namespace {

using Catch::Matchers::Matches;
using Catch::Matchers::StartsWith;

template <class Number>
std::optional<Number> optional_from(std::uint32_t is_present, Number value) {
  if (is_present == 1) return value;
  CHECK((std::is_integral_v<Number> ? value == 0 : std::isnan(value)));
  return std::nullopt;
}

template <class Kind = Name>
Kind text_from(const char* chars, std::uint32_t size) {
  CHECK(std::strlen(chars) == size);
  return Kind({chars, size});
}

Alert from_c(const tapeline_alert& c) {
  return {c.shard,
          c.seq,
          text_from(c.view, c.view_size),
          c.time_ns,
          text_from<AssetName>(c.asset, c.asset_size),
          text_from<UserId>(c.user_id, c.user_id_size),
          optional_from(c.has_trade_id, c.trade_id),
          optional_from(c.has_price, c.price),
          c.amount,
          c.threshold,
          c.samples,
          c.days,
          text_from(c.feed, c.feed_size),
          c.published_at_ns,
          c.detected_at_ns};
}

Candle from_c(const tapeline_candle& c) {
  return {c.shard,
          c.seq,
          text_from(c.view, c.view_size),
          c.start_ns,
          text_from<AssetName>(c.asset, c.asset_size),
          text_from(c.interval, c.interval_size),
          c.open,
          c.high,
          c.low,
          c.close,
          c.volume,
          optional_from(c.has_vwap, c.vwap),
          optional_from(c.has_trades, c.trades),
          c.revision,
          c.closed == 1};
}

Average from_c(const tapeline_average& c) {
  return {c.time_ns,
          text_from<AssetName>(c.asset, c.asset_size),
          text_from(c.view, c.view_size),
          optional_from(c.has_value, c.value),
          c.count,
          c.version};
}

// One struct takes them all, so a short text lands on a longer one.
template <class Result>
auto drain_c(tapeline_status (*poll)(tapeline_handle, Result*, tapeline_error*), const Handle& subscriber) {
  std::vector<decltype(from_c(Result{}))> results;
  for (Result result{}; poll(*subscriber, &result, nullptr) == TAPELINE_OK;)
    results.push_back(from_c(result));
  return results;
}

// Bars, then trades with every mix of fields and sizes, then a late trade and two that are not applied.
Records varied_records() {
  Records records;
  for (int minute = -70; minute < 0; ++minute) {
    records.push_back(
        {midnight_ns + minute * minute_ns, "X", 3, 5, {}, {}, 0, Record::BarShape{minute_ns, 2, 4, 1}});
  }
  for (std::uint32_t number = 0; number < 300; ++number) {
    Record& trade = records.emplace_back(Record{midnight_ns + number * 7 * second_ns,
                                                number % 2 == 0 ? "X" : std::string(max_asset_bytes, 'A'),
                                                number % 11, 1 + number % 4, user_id_for(number)});
    if (number % 3 == 0) trade.trade_id = number;
    if (number % 7 == 1) trade.price.reset();
    if (number % 7 == 2) trade.amount.reset();
  }
  records.push_back({midnight_ns + 33 * minute_ns, "X", 50, 4});
  records.push_back({midnight_ns, "X", 1, 1, {}, 294});
  records.push_back({midnight_ns, "X", 1, 1, std::string(max_user_id_bytes + 1, 'u')});
  return records;
}

tapeline_trade c_trade(const Record& record, tapeline_asset asset) {
  const int flags = (record.price ? 0 : TAPELINE_NO_PRICE) | (record.amount ? 0 : TAPELINE_NO_AMOUNT) |
                    (record.trade_id ? TAPELINE_HAS_TRADE_ID : 0);
  return {record.time_ns,
          asset,
          record.price.value_or(0),
          record.amount.value_or(0),
          record.trade_id.value_or(0),
          0,
          record.user_id.empty() ? nullptr : record.user_id.data(),
          static_cast<std::uint32_t>(record.user_id.size()),
          static_cast<std::uint32_t>(flags)};
}

enum class Way { publish, try_publish, arrays };

void publish_c(tapeline_handle producer, const Records& records, Way way) {
  std::vector<tapeline_bar> bars;
  std::vector<tapeline_trade> trades;
  for (const Record& record : records) {
    const tapeline_asset asset = got(tapeline_get_asset, producer, record.asset.c_str());
    if (const auto& bar = record.bar) {
      bars.push_back({record.time_ns, bar->length_ns, asset, bar->open, bar->high, bar->low, *record.price,
                      *record.amount});
    } else {
      trades.push_back(c_trade(record, asset));
    }
  }
  if (way == Way::arrays) {
    must(tapeline_publish_bars, producer, bars.data(), bars.size());
    must(tapeline_publish_trades, producer, trades.data(), trades.size());
    return;
  }
  const bool waits = way == Way::publish;
  for (const auto& bar : bars) must(waits ? tapeline_publish_bar : tapeline_try_publish_bar, producer, &bar);
  for (const auto& trade : trades)
    must(waits ? tapeline_publish_trade : tapeline_try_publish_trade, producer, &trade);
}

template <class Result>
std::vector<Result> all_from(const TestEngine& engine) {
  auto subscriber =
      engine.subscriber<Result>(std::is_same_v<Result, Average> ? std::nullopt : std::optional(Cursor{}));
  std::vector<Result> results = drain(subscriber);
  REQUIRE(results.size() > 1);
  return results;
}

TEST_CASE("a C99 caller's zeroed trade has just its price and amount") {
  const TestEngine engine(every_trade_alerts());
  tapeline_alert alert;
  REQUIRE(round_trip_in_c99(engine.name().str().c_str(), midnight_ns, &alert) == TAPELINE_OK);
  const Alert received = from_c(alert);
  CHECK((received.asset == "BTC-USDT" && received.price == 97.5 && received.amount == 12));
  CHECK((received.user_id.empty() && received.feed.empty() && !received.trade_id));
}

TEST_CASE("records from C have the outcomes and results of the same records from C++") {
  const Records records = varied_records();
  TestEngine engine(every_trade_alerts());
  const auto results = [&] {
    auto alerts = all_from<Alert>(engine);
    for (Alert& alert : alerts) alert.published_at_ns = alert.detected_at_ns = 0;
    return std::tuple(alerts, all_from<Candle>(engine), all_from<Average>(engine));
  };
  std::optional producer = engine.producer("desk");
  publish(*producer, records);
  const Counts expected = producer->flush();
  const auto expected_results = results();
  producer.reset();
  engine.stop();

  engine.start(every_trade_alerts());
  const Handle feed(tapeline_open_producer, engine, {.feed = "desk"});
  publish_c(*feed, records, GENERATE(Way::publish, Way::try_publish, Way::arrays));
  const auto counts = got<tapeline_counts>(tapeline_flush, *feed);
  CHECK(std::equal(expected.by_outcome.begin(), expected.by_outcome.end(), counts.by_outcome));
  CHECK((counts.applied == records.size() - 2 && counts.duplicate == 1 && counts.rejected == 1));
  CHECK(got(tapeline_published, *feed) == records.size());
  CHECK((results() == expected_results));
}

TEST_CASE("C subscribers receive what C++ subscribers do, field by field") {
  const TestEngine engine(every_trade_alerts(), 3);
  Producer producer = engine.producer(std::string(max_name_bytes, 'f'));
  publish(producer, varied_records());
  producer.flush();

  const Handle alerts(tapeline_open_alerts, engine, {.from = "start"});
  const Handle candles(tapeline_open_candles, engine, {.from = "start", .forming = 1});
  const Handle averages(tapeline_open_averages, engine, {.idle = TAPELINE_IDLE_SLEEP});
  auto cpp_candles = engine.subscriber<Candle>(Cursor{}, true);
  const auto expected_candles = drain(cpp_candles);
  CHECK((expected_candles.front().closed && !expected_candles.back().closed));
  CHECK(drain_c(tapeline_poll_alert, alerts) == all_from<Alert>(engine));
  CHECK(drain_c(tapeline_poll_candle, candles) == expected_candles);
  CHECK(drain_c(tapeline_poll_average, averages) == all_from<Average>(engine));
  const auto cursor = got<tapeline_cursor>(tapeline_get_cursor, *candles);
  CHECK(text_from<std::string>(cursor.text, cursor.text_size) == cpp_candles.cursor().to_string());

  tapeline_alert alert;
  CHECK(said(tapeline_wait_alert, *alerts, millisecond_ns, &alert) == "no_result");
  const auto place = got<tapeline_cursor>(tapeline_get_cursor, *alerts);
  publish(producer, Records{{midnight_ns + hour_ns, "X", 7, 4}});
  const Handle resumed(tapeline_open_alerts, engine, {.from = place.text});
  CHECK(got<tapeline_alert>(tapeline_wait_alert, *resumed, INT64_MAX).price == 7);
  CHECK(got<tapeline_candle>(tapeline_wait_candle, *candles, INT64_MAX).asset_size == 1);
  CHECK(got<tapeline_average>(tapeline_wait_average, *averages, INT64_MAX).time_ns == midnight_ns + hour_ns);
}

TEST_CASE("C callers learn of missed alerts, a stopped engine and a full ring") {
  TestEngine engine(every_trade_alerts());
  const Handle feed(tapeline_open_producer, engine);
  const Handle alerts(tapeline_open_alerts, engine);
  std::vector trades(100'000, plain_trade(*feed));
  for (std::size_t index = 0; index < trades.size(); ++index)
    trades[index].amount += static_cast<double>(index % 4);
  must(tapeline_publish_trades, *feed, trades.data(), trades.size());
  CHECK(applied_by(*feed) == trades.size());
  const std::uint64_t first_seq = got<tapeline_alert>(tapeline_poll_alert, *alerts).seq;
  CHECK((first_seq > 1 && got(tapeline_missed, *alerts) == first_seq - 1));

  CHECK(eventually([&] { return got<uint32_t>(tapeline_engine_state, *alerts) == TAPELINE_ENGINE_RUNNING; }));
  engine.stop();
  CHECK(got<uint32_t>(tapeline_engine_state, *alerts) == TAPELINE_ENGINE_STOPPED);
  while (said(tapeline_try_publish_trade, *feed, trades.data()) == "ok") continue;
  CHECK(eventually([&] { return said(tapeline_try_publish_trade, *feed, trades.data()) == "no_engine"; }));
  CHECK(got(tapeline_published, *feed) == trades.size() + ipc::InputRing::capacity);
}

TEST_CASE("a C feed resumes from its position, and must after a new epoch") {
  TestEngine engine(every_trade_alerts());
  const Handle feed(tapeline_open_producer, engine, {.feed = "desk"});
  const Handle alerts(tapeline_open_alerts, engine);
  const tapeline_asset asset = got(tapeline_get_asset, *feed, "BARS");
  const tapeline_bar bar{midnight_ns, minute_ns, asset, 1, 1, 1, 1, 1, 6, TAPELINE_HAS_POSITION};
  tapeline_trade trade = plain_trade(*feed);
  trade.flags = TAPELINE_HAS_POSITION;
  must(tapeline_publish_trade, *feed, &trade);
  CHECK((applied_by(*feed) == 1 && got(tapeline_resume_position, *feed) == 1));
  must(tapeline_select_source, *feed, 9);
  CHECK(got(tapeline_resume_position, *feed) == 0);
  must(tapeline_publish_bar, *feed, &bar);
  CHECK((applied_by(*feed) == 2 && got(tapeline_resume_position, *feed) == 7));
  must(tapeline_advance_to, *feed, 20);
  CHECK((applied_by(*feed) == 2 && got(tapeline_resume_position, *feed) == 20));
  CHECK_THAT(said(tapeline_publish_trade, *feed, &trade), misuse("positions must rise"));

  engine.stop();
  engine.start(every_trade_alerts());
  CHECK(eventually([&] { return said(tapeline_flush, *feed, nullptr).starts_with("must_resume: "); }));
  CHECK_THAT(said(tapeline_resume_position, *feed, nullptr), misuse("'position' is NULL"));
  CHECK_THAT(said(tapeline_publish_trade, *feed, &trade), StartsWith("must_resume: "));
  CHECK(got(tapeline_resume_position, *feed) == 0);
  trade.price = 8;
  must(tapeline_publish_trade, *feed, &trade);
  CHECK(got<tapeline_alert>(tapeline_wait_alert, *alerts, INT64_MAX).price == 1);
  CHECK(got<tapeline_alert>(tapeline_wait_alert, *alerts, INT64_MAX).price == 8);
  CHECK((got(tapeline_new_epochs, *feed) == 1 && got(tapeline_new_epochs, *alerts) == 1));
}

TEST_CASE("numbers have names in C, even unknown ones") {
  for (std::uint32_t index = 0; index < TAPELINE_OUTCOME_COUNT; ++index) {
    CHECK(tapeline_outcome_name(index) == std::string(name_of(static_cast<Outcome>(index))));
    CHECK(tapeline_outcome_description(index) == std::string(describe(static_cast<Outcome>(index))));
  }
  CHECK(std::string(tapeline_engine_state_name(TAPELINE_ENGINE_DEAD)) == "dead");
  CHECK(std::string(tapeline_status_name(TAPELINE_FULL)) == "full");
  for (const std::string name :
       {tapeline_outcome_name(TAPELINE_OUTCOME_COUNT), tapeline_outcome_description(256),
        tapeline_engine_state_name(4), tapeline_status_name(4), tapeline_status_name(-5)}) {
    CHECK(name == "unknown");
  }
  CHECK_THAT(tapeline_version(), Matches(R"(\d+\.\d+\.\d+)"));
}

TEST_CASE("a C open that fails says why, and gives the handle 0") {
  const EngineName name;
  const auto open = [&](tapeline_subscriber_options options) {
    options.engine = name.str().c_str();
    tapeline_handle handle = 7;
    std::string text = said(tapeline_open_alerts, &options, &handle);
    CHECK(handle == 0);
    return text;
  };
  CHECK_THAT(open({.timeout_ns = 1}), StartsWith("failed: no engine named"));
  CHECK_THAT(open({.timeout_ns = -1}), misuse("negative"));
  CHECK_THAT(open({.idle = 3}), misuse("idle"));
  CHECK_THAT(open({.from = "soon"}), misuse("not a cursor"));
  CHECK_THAT(open({.give_up = [](void*) { return 1; }}), StartsWith("gave_up: "));
  CHECK_THAT(said(tapeline_open_producer, nullptr, nullptr), misuse("NULL"));
  CHECK(said(tapeline_close, 0) == "ok");

  // The message quotes it, and is cut between two characters.
  std::string euros;
  while (euros.size() < 504) euros += "\u20ac";
  CHECK(open({.from = (euros + "\u20ac").c_str()}) == "misuse: '" + euros);
}

TEST_CASE("a C record that is ambiguous or foreign is refused, and an array stops at it") {
  const TestEngine engine(config_with());
  const Handle feed(tapeline_open_producer, engine);
  const Handle other(tapeline_open_producer, engine);
  const tapeline_trade good = plain_trade(*feed);
  const std::vector<std::pair<tapeline_trade, std::string>> faults{
      {{.asset = good.asset, .trade_id = 1}, "lack TAPELINE_HAS_TRADE_ID"},
      {{.asset = good.asset, .position = 1}, "lack TAPELINE_HAS_POSITION"},
      {{.asset = good.asset, .user_id = "u42"}, "user_id_size"},
      {{.asset = good.asset, .user_id_size = 3}, "user_id_size"},
      {{.asset = good.asset, .flags = 16}, "unknown flags"},
      {{.asset = good.asset + 1}, "asset did not come from"},
      {plain_trade(*other), "asset did not come from"},
      {{}, "asset did not come from"}};
  for (const auto& fault : faults) {
    std::vector trades(200, good);
    trades[70] = fault.first;
    CHECK_THAT(said(tapeline_publish_trade, *feed, &fault.first), misuse(fault.second));
    CHECK_THAT(said(tapeline_try_publish_trade, *feed, &fault.first), misuse(fault.second));
    CHECK_THAT(said(tapeline_publish_trades, *feed, trades.data(), trades.size()), misuse(fault.second));
  }
  const tapeline_bar bar{.asset = good.asset, .flags = TAPELINE_NO_PRICE};
  CHECK_THAT(said(tapeline_publish_bar, *feed, &bar), misuse("only flag"));
  CHECK(got(tapeline_published, *feed) == 70 * faults.size());
  CHECK(applied_by(*feed) == 70 * faults.size());
}

}  // namespace
}  // namespace tapeline::testing
