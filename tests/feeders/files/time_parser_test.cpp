#include "feeders/files/time_parser.hpp"

#include <limits>
#include <random>

#include "ipc/time_units.hpp"
#include "tests/feeders/files/reading.hpp"

namespace tapeline::feeders {
namespace {

using testing::utc;
using Examples = std::vector<std::pair<std::string_view, std::string_view>>;

TimeRules in_zone(const std::string& name) {
  TimeRules rules;
  REQUIRE(absl::LoadTimeZone(name, &rules.zone));
  return rules;
}

std::string show(ParsedTime parsed) {
  return parsed.fault == TimeFault::none ? utc(parsed.time_ns) : "fault";
}

// Each twice, since the second goes by what the parser remembers.
void check_all(const TimeRules& rules, const Examples& examples) {
  TimeParser parser(rules);
  for (const auto& [text, expected] : examples) {
    CAPTURE(text);
    CHECK(show(parser.parse(text)) == expected);
    CHECK(show(parser.parse(text)) == expected);
  }
}

TEST_CASE("epoch times are told apart by size, and their fractions are exact") {
  check_all({}, {{"1696982287", "2023-10-10T23:58:07"},
                 {"1696982287.4922", "2023-10-10T23:58:07.4922"},
                 {"1696982287,123456789", "2023-10-10T23:58:07.123456789"},
                 {"1696982287492", "2023-10-10T23:58:07.492"},
                 {"1696982287492.25", "2023-10-10T23:58:07.49225"},
                 {"1696982287492200", "2023-10-10T23:58:07.4922"},
                 {"1696982287492200001", "2023-10-10T23:58:07.492200001"},
                 {"1.696982287500000000e+09", "2023-10-10T23:58:07.5"},
                 {"1.69698E+12", "fault"},
                 {"0", "1970-01-01T00:00:00"},
                 {"-86400.5", "1969-12-30T23:59:59.5"},
                 {"20240513", "2024-05-13T00:00:00"},
                 {"20241313", "1970-08-23T06:35:13"},
                 {"20240513100001", "2024-05-13T10:00:01"}});
}

TEST_CASE("the common spellings of a time are read") {
  check_all({}, {{"2024-05-13T10:00:01Z", "2024-05-13T10:00:01"},
                 {"2024-05-13T10:00:01.1234567891Z", "2024-05-13T10:00:01.123456789"},
                 {"2024-05-13 10:00:01,5 UTC", "2024-05-13T10:00:01.5"},
                 {"2024-05-13T10:00:01-05:00", "2024-05-13T15:00:01"},
                 {"2024-05-13T10:00:01+05:00", "2024-05-13T05:00:01"},
                 {"2024-05-13 10:00:01 +0530", "2024-05-13T04:30:01"},
                 {"2024-05-13 10:00:01 GMT+2", "2024-05-13T08:00:01"},
                 {"2024-05-13 10:00:01 AM", "2024-05-13T10:00:01"},
                 {"2024-05-13 12:00:01 AM", "2024-05-13T00:00:01"},
                 {"2024/5/13 1:05 pm", "2024-05-13T13:05:00"},
                 {"2024.05.13 10:00", "2024-05-13T10:00:00"},
                 {"2024-05-13T24:00:00", "2024-05-14T00:00:00"},
                 {"20240513T100001Z", "2024-05-13T10:00:01"},
                 {"20240513 090100", "2024-05-13T09:01:00"},
                 {"20240513-10:00:01.250", "2024-05-13T10:00:01.25"},
                 {"13-May-24", "2024-05-13T00:00:00"},
                 {"May 13, 2024 10:00", "2024-05-13T10:00:00"},
                 {"Mon, 13 May 2024 10:00:01 GMT", "2024-05-13T10:00:01"}});
}

TEST_CASE("what is not a time, or not surely one, is refused") {
  const auto* text = GENERATE("", "now", "2023-02-29", "2024-13-01", "2024-05-13T25:00:00",
                              "2024-05-13T10:60:00", "10:00:01", "2024-05-13 10:00:01 EST",
                              "2024-05-13-05:00", "13/05/24", "May 13 10:00:01", "1700000000x");
  check_all({.date_order = DateOrder::day_first}, {{text, "fault"}});
}

TEST_CASE("a time that 64 bits cannot hold does not wrap around") {
  const TimeRules rules;
  TimeParser parser(rules);
  CHECK(parser.parse("9999-12-31T00:00:00Z").time_ns == std::numeric_limits<std::int64_t>::max());
  CHECK(parser.parse("99999999999").time_ns == std::numeric_limits<std::int64_t>::max());
  CHECK(parser.parse("0001-01-01").time_ns == std::numeric_limits<std::int64_t>::min());
}

TEST_CASE("a date with its year last needs the order of day and month") {
  const TimeRules unsettled;
  CHECK(TimeParser(unsettled).parse("01/02/2024").fault == TimeFault::unsettled_order);
  CHECK(proven_order("13.02.2024 10:00") == DateOrder::day_first);
  CHECK(proven_order("2/13/2024") == DateOrder::month_first);
  CHECK_FALSE(proven_order("01/02/2024"));
  check_all({.date_order = DateOrder::day_first}, {{"01/02/2024 10:00:00", "2024-02-01T10:00:00"}});
  check_all({.date_order = DateOrder::month_first}, {{"01/02/2024 10:00:00", "2024-01-02T10:00:00"}});
}

TEST_CASE("a date and a time may be in two columns") {
  const TimeRules rules;
  TimeParser parser(rules);
  CHECK(show(parser.parse("2023.01.03", "16:00:00")) == "2023-01-03T16:00:00");
  CHECK(show(parser.parse("20230103", "93000")) == "2023-01-03T09:30:00");
  CHECK(show(parser.parse("2023-01-03", "1672761601")) == "2023-01-03T16:00:01");
  CHECK(show(parser.parse("2023-01-03", "1500")) == "fault");
  CHECK(show(parser.parse("2023-01-03", "093000123")) == "fault");
}

TEST_CASE("a local time that is skipped or repeated is refused, also with a format") {
  TimeRules rules = in_zone("America/New_York");
  rules.format = GENERATE("", "%Y-%m-%d %H:%M:%S");
  TimeParser parser(rules);
  CHECK(show(parser.parse("2024-03-10 01:59:59")) == "2024-03-10T06:59:59");
  CHECK(parser.parse("2024-03-10 02:00:00").fault == TimeFault::skipped_by_zone);
  CHECK(show(parser.parse("2024-03-10 03:00:00")) == "2024-03-10T07:00:00");
  CHECK(parser.parse("2024-11-03 01:00:00").fault == TimeFault::repeated_by_zone);
  CHECK(show(parser.parse("2024-11-03 02:00:00")) == "2024-11-03T07:00:00");
  CHECK(parser.parse("2024-11-03 01:59:59").fault == TimeFault::repeated_by_zone);
}

TEST_CASE("a bare date is the start of its day") {
  TimeRules rules = in_zone("Asia/Tokyo");
  check_all(rules, {{"2024-05-13", "2024-05-12T15:00:00"}});
  rules.start_of_date = [](std::int64_t days) { return days * day_ns + 9 * hour_ns; };
  check_all(rules, {{"2024-05-13", "2024-05-13T09:00:00"}, {"2024-05-13 00:00", "2024-05-12T15:00:00"}});
  rules.format = "%d|%m|%y";
  check_all(rules, {{"13|05|24", "2024-05-13T09:00:00"}, {"2024-05-13", "fault"}});
}

TEST_CASE("times that Abseil writes are read back, in zones with summer time too") {
  const TimeRules rules =
      in_zone(GENERATE("UTC", "Europe/London", "Australia/Lord_Howe", "America/Sao_Paulo"));
  const std::string format =
      GENERATE("%Y-%m-%d %H:%M:%E*S", "%Y-%m-%dT%H:%M:%E9S%Ez", "%b %d, %Y %I:%M:%E*S %p");
  TimeParser parser(rules);
  std::mt19937_64 random(4);
  std::int64_t time_ns = 0;
  for (int round = 0; round < 10'000; ++round) {
    time_ns = static_cast<std::int64_t>(round % 2500 == 0 ? random() % (40'000 * day_ns)
                                                          : time_ns + random() % (8 * hour_ns));
    time_ns = floor_to_multiple(time_ns, static_cast<std::int64_t>(std::pow(10, random() % 10)));
    const absl::Time time = absl::FromUnixNanos(time_ns);
    const std::string text = absl::FormatTime(format, time, rules.zone);
    const bool is_repeated = !format.ends_with('z') &&
                             rules.zone.At(rules.zone.At(time).cs).kind == absl::TimeZone::TimeInfo::REPEATED;
    const ParsedTime parsed = parser.parse(text);
    if (is_repeated ? parsed.fault != TimeFault::repeated_by_zone : parsed.time_ns != time_ns)
      FAIL(text << " was read as " << show(parsed));
  }
}

TEST_CASE("a column of epoch times is read as each is on its own") {
  const std::string start =
      GENERATE("100000000", "000000001", "1715594401", "99999999999", "1715594401250", "20240513100001",
               "1715594401250000", "17155944012500001", "1715594401250000000", "9223372036854775807");
  const TimeRules rules;
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::vector<std::string> texts(8, start);
    for (std::string& text : texts) {
      text[text.size() - 1 - random() % 8] = static_cast<char>('0' + random() % 10);
      if (random() % 8 == 0) text[random() % text.size()] = "019.:"[random() % 5];
      if (random() % 16 == 0) text.pop_back();
    }
    const std::vector<std::string_view> cells(texts.begin(), texts.end());
    std::vector<ParsedTime> times(cells.size());
    TimeParser(rules).parse_column(cells, times.data());
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const ParsedTime alone = TimeParser(rules).parse(" " + texts[index]);
      if (times[index].time_ns != alone.time_ns || times[index].fault != alone.fault) FAIL(texts[index]);
    }
  }
}

}  // namespace
}  // namespace tapeline::feeders
