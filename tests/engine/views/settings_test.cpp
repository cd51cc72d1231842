#include "engine/views/settings.hpp"

#include <tuple>

#include <tapeline/error.hpp>

#include "tests/support/catch.hpp"

namespace tapeline::views {
namespace {

template <class Parse>
void check_refused(Parse parse, std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse(text), UsageError);
    CHECK_THROWS_WITH(parse(text), ContainsSubstring("'" + text + "' is not"));
  }
}

TEST_CASE("a quantile is read as an exact decimal") {
  using Case = std::tuple<std::string, std::uint64_t, std::uint64_t>;
  for (const Case& given : {Case{"0.99", 99, 100}, Case{".5", 5, 10}, Case{"0.001", 1, 1'000},
                            Case{"0.999999999999999", 999'999'999'999'999, 1'000'000'000'000'000}}) {
    const Quantile quantile = Quantile::parse(std::get<0>(given));
    CHECK(Case{std::get<0>(given), quantile.numerator, quantile.denominator} == given);
  }
}

TEST_CASE("anything but a decimal above 0 and below 1 is not a quantile") {
  check_refused(Quantile::parse, {"", "0", "1", "0.", ".", "0.0", "1.0", "1.5", "99", "99%", "-0.5", "0.-5",
                                  "0,5", " 0.5", "0.5 ", "0.5.5", "5e-1", "nan", "0.9999999999999999"});
}

TEST_CASE("a duration is the sum of its terms") {
  CHECK(parse_duration_ns("0") == 0);
  CHECK(parse_duration_ns("0s") == 0);
  CHECK(parse_duration_ns("100ms") == 100 * millisecond_ns);
  CHECK(parse_duration_ns("9h30m") == 570 * minute_ns);
  CHECK(parse_duration_ns("-1h30m") == -90 * minute_ns);
  CHECK(parse_duration_ns("1w2d3s") == 9 * day_ns + 3 * second_ns);
  CHECK(parse_duration_ns("3653d") == 3'653 * day_ns);
}

TEST_CASE("a duration needs whole numbers, known units and a sane size") {
  check_refused(parse_duration_ns, {"", "-", "5", "h", "1h30", "1.5h", "1 h", "1H", "1mo", "--1h", "1h-5m",
                                    "4000d", "3000d3000d", "9223372036854775807s", "99999999999999999999s"});
}

TEST_CASE("an interval keeps its name and is counted in its calendar unit") {
  using enum Interval::Unit;
  struct Case {
    const char* text;
    Interval::Unit unit;
    std::int64_t count;
    std::int64_t nominal_ns;
  };
  for (const Case& given : {Case{"1s", seconds, 1, second_ns}, Case{"1m", seconds, 60, minute_ns},
                            Case{"1h30m", seconds, 5'400, 90 * minute_ns}, Case{"24h", days, 1, day_ns},
                            Case{"7d", days, 7, 7 * day_ns}, Case{"2w", weeks, 2, 14 * day_ns},
                            Case{"3mo", months, 3, 93 * day_ns}}) {
    CAPTURE(given.text);
    const Interval interval = Interval::parse(given.text);
    CHECK(interval.name == given.text);
    CHECK(interval.unit == given.unit);
    CHECK(interval.count == given.count);
    CHECK(interval.nominal_ns() == given.nominal_ns);
  }
}

TEST_CASE("an interval that no calendar could follow is refused") {
  check_refused(Interval::parse, {"", "0", "0m", "0mo", "mo", "60", "-1m", "-1mo", "1M", "1y", "500ms",
                                  "1.5h", "36h", "1d1mo", "121mo", "999w", "1m,4h", "1s1s1s1s1s1s1s1s1s"});
}

}  // namespace
}  // namespace tapeline::views
