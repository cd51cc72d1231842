#include <limits>

#include "tests/engine/views/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/candle_scenario.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using enum Outcome;
using Outcomes = std::vector<Outcome>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

Record timed(std::int64_t time_ns, Record record = trade(0, 1)) {
  record.time_ns = time_ns;
  return record;
}

Record shaped(Record::BarShape shape) {
  Record record = bar(0, 60, 1);
  record.bar = shape;
  return record;
}

Record with_id(std::uint64_t id, const std::string& asset = "X", std::uint32_t feed = 0) {
  return {.time_ns = opening_ns, .asset = asset, .price = 1, .trade_id = id, .feed = feed};
}

Outcomes outcomes_of(const Records& records) { return Rig({}).feed(records).outcomes; }

struct Case {
  const char* name;
  Record record;
  Outcome outcome;
};

std::vector<Case> single_records() {
  return {
      {"a zero price", trade(0, 0), applied},
      {"a negative price", trade(0, -37.63), applied},
      {"a zero amount", trade(0, 1, 0), applied},
      {"an amount of minus zero", trade(0, 1, -0.0), applied},
      {"no price", trade(0, {}, 1), applied},
      {"no amount", trade(0, 1, {}), applied},
      {"neither", trade(0, {}, {}), no_price_or_amount},
      {"a NaN price", trade(0, not_a_number), not_finite},
      {"a NaN amount", trade(0, {}, not_a_number), not_finite},
      {"the NaN that stands for absence", trade(0, pack(std::nullopt)), not_finite},
      {"an infinite price", trade(0, -infinity), not_finite},
      {"an infinite amount", trade(0, 1, infinity), not_finite},
      {"a negative amount", trade(0, {}, -1e-300), negative_amount},
      {"five minutes ahead", trade(300, 1), applied},
      {"further ahead", timed(opening_ns + 5 * minute_ns + 1), time_in_future},
      {"the last time of all", timed(INT64_MAX), time_in_future},
      {"the first time of all", timed(INT64_MIN), time_too_old},
      {"no time", timed(0), time_in_january_1970},
      {"microseconds", timed(opening_ns / 1'000), time_in_january_1970},
      {"the end of January 1970", timed(at("1970-02-01 00:00:00") - 1), time_in_january_1970},
      {"February 1970", timed(at("1970-02-01 00:00:00")), applied},
      {"1969", timed(-1), applied},
      {"1700", timed(at("1700-01-01 00:00:00")), applied},
      {"a bar whose open is above its high", shaped({minute_ns, 9, 2, 1}), applied},
      {"a bar with a NaN open", shaped({minute_ns, not_a_number, 1, 1}), not_finite},
      {"a bar with an infinite high", shaped({minute_ns, 1, infinity, 1}), not_finite},
      {"a bar with an infinite low", shaped({minute_ns, 1, 1, -infinity}), not_finite},
      {"a bar with a NaN close", bar(0, 60, not_a_number), not_finite},
      {"a bar with a negative volume", bar(0, 60, 1, -1), negative_amount},
      {"a bar of no length", bar(0, 0, 1), bad_bar_length},
      {"a bar without end", shaped({INT64_MAX}), bad_bar_length},
      {"a bar in the future", bar(301, 60, 1), time_in_future},
  };
}

TEST_CASE("a record has the same outcome alone and in a batch, and a rejected one reaches no view") {
  for (const Case& given : single_records()) {
    for (const std::size_t neighbours : {0, 40}) {
      CAPTURE(given.name, neighbours);
      Rig rig(views::Settings::defaults());
      rig.limits = {opening_ns + default_max_future_ns, true};
      // With both assets known, the batch holds nothing but records.
      rig.pass_silence("X", opening_ns);
      rig.pass_silence("other", opening_ns);
      Records records(neighbours, with_id(0, "other"));
      records.insert(records.begin() + std::int64_t(neighbours / 2), given.record);
      CHECK(rig.feed(records).outcomes.at(neighbours / 2) == given.outcome);
      if (given.outcome == applied) continue;
      CHECK(rig.results.alerts.empty());
      CHECK(rig.forming().size() == (neighbours > 0 ? 2 : 0));
      CHECK(rig.views.averages().current(0, 0) == nullptr);
    }
  }
}

TEST_CASE("a batch of nothing but trades is still held to the bars, and still moves the first trade") {
  Rig rig(views::Settings::defaults());
  rig.feed({bar(0, 60, 1), trade(500, 1)});
  const auto outcome_in_batch = [&](const Record& record) {
    Records records(40, trade(600, 1));
    records[20] = record;
    return rig.feed(records).outcomes.end()[-20];
  };
  CHECK(outcome_in_batch(trade(59, 1)) == trade_overlaps_bars);
  CHECK(outcome_in_batch(trade(100, 1)) == applied);
  CHECK(rig.feed({bar(60, 60, 1)}).outcomes.back() == bar_overlaps_trades);
}

TEST_CASE("an asset's first trade is noted in a batch that brings no new asset") {
  Rig rig(views::Settings::defaults());
  const auto of_other = [](Record record) {
    record.asset = "other";
    return record;
  };
  rig.feed({trade(100, 1), of_other(bar(0, 60, 1))});
  Records records(40, trade(600, 1));
  records[20] = of_other(records[20]);
  rig.feed(records);
  CHECK(rig.feed({of_other(bar(600, 60, 1))}).outcomes.back() == bar_overlaps_trades);
}

TEST_CASE("January 1970 is a month like any other in a file") {
  CHECK(outcomes_of({timed(0), timed(day_ns)}) == Outcomes{applied, applied});
}

TEST_CASE("a user id may be 128 bytes long, and no longer") {
  Record record = trade(0, 1);
  record.user_id.assign(128, 'u');
  CHECK(check(record.as_trade({}), {opening_ns}) == applied);
  record.user_id += 'u';
  CHECK(check(record.as_trade({}), {opening_ns}) == user_id_too_long);
}

TEST_CASE("trades may start where the last bar ends, and not before") {
  CHECK(outcomes_of({bar(60, 60, 1), bar(0, 60, 1), timed(opening_ns + 2 * minute_ns - 1), trade(-500, 1),
                     trade(120, 1)}) ==
        Outcomes{applied, applied, trade_overlaps_bars, trade_overlaps_bars, applied});
}

TEST_CASE("bars may end where the earliest trade is, and not after") {
  CHECK(outcomes_of({trade(200, 1), trade(120, 1), bar(120, 60, 1), bar(60, 61, 1), bar(60, 60, 1)}) ==
        Outcomes{applied, applied, bar_overlaps_trades, bar_overlaps_trades, applied});
}

TEST_CASE("a rejected trade does not use up its id or hold bars back") {
  Record bad = with_id(7);
  bad.amount = -1;
  CHECK(outcomes_of({bad, with_id(7)}) == Outcomes{negative_amount, applied});
  CHECK(outcomes_of({bad, bar(0, 60, 1)}) == Outcomes{negative_amount, applied});
}

TEST_CASE("an id is a duplicate only for the same feed and asset, and an unseen lower id is applied") {
  CHECK(outcomes_of({with_id(4), with_id(4, "x"), with_id(4, "X", 1), with_id(4), with_id(0), with_id(0)}) ==
        Outcomes{applied, applied, applied, duplicate, applied, duplicate});
}

TEST_CASE("an id is remembered for exactly 4,096 trades") {
  Records trades;
  for (std::uint64_t id = 1; id <= 4'096; ++id) trades.push_back(with_id(id));
  trades.insert(trades.end(), {with_id(1), with_id(5'000), with_id(2), with_id(1)});
  const Outcomes outcomes = outcomes_of(trades);
  CHECK(Outcomes(outcomes.end() - 4, outcomes.end()) == Outcomes{duplicate, applied, duplicate, applied});
}

TEST_CASE("a new unnamed feed does not inherit the ids of the last one with its number") {
  Rig rig({});
  rig.feed({with_id(1, "X", 1), with_id(1, "X", 2)});
  rig.name_feed(1, "");
  rig.name_feed(2, "venue");
  CHECK(rig.feed({with_id(1, "X", 1), with_id(1, "X", 2)}).outcomes ==
        Outcomes{applied, applied, applied, duplicate});
}

void require_model_outcomes(const Records& records) {
  Rig rig({});
  const Outcomes expected = expected_outcomes(records);
  const Outcomes& outcomes = rig.feed(records).outcomes;
  REQUIRE(outcomes.size() == records.size());
  const auto first_difference = std::mismatch(outcomes.begin(), outcomes.end(), expected.begin()).first;
  REQUIRE(first_difference - outcomes.begin() == std::ssize(records));
  REQUIRE(rig.admitted.applied == std::count(expected.begin(), expected.end(), applied));
  REQUIRE(rig.admitted.applied + rig.admitted.dropped == records.size());
}

TEST_CASE("duplicates match a list of recent ids, whether ids rise, fall or scatter") {
  for (const std::uint64_t seed : seeds(12)) {
    CAPTURE(seed);
    Random random(seed);
    // Rising, falling, in the high bits only, and all over the range. Rare repeats leave long runs between
    // look-ups.
    const std::uint64_t stride = std::array{1UL, UINT64_MAX, 1UL << 48, random.engine()()}.at(seed % 4);
    const double repeat_share = std::array{0.3, 0.02, 0.0003}.at(seed % 3);
    Records trades;
    for (std::uint64_t number = 0; number < 20'000; ++number) {
      const std::int64_t back = random.pick({random.between(1, 9'000), random.between(4'090, 4'100), 1L});
      const bool repeats = random.chance(repeat_share) && back <= std::ssize(trades);
      const bool strays = seed % 2 == 0 && random.chance(0.1);
      trades.push_back(with_id(repeats ? *(trades.end() - back)->trade_id : number * stride,
                               strays ? random.pick({"X", "Y"}) : "X", strays ? random.pick({0, 5}) : 0));
    }
    require_model_outcomes(trades);
  }
}

TEST_CASE("overlaps of bars and trades match the model, and the counts add up") {
  for (const std::uint64_t seed : seeds(30)) {
    CAPTURE(seed);
    require_model_outcomes(random_candle_scenario(seed, 300, 300).records);
  }
}

}  // namespace
}  // namespace tapeline::testing
