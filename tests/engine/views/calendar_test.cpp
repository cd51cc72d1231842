#include "engine/views/calendar.hpp"

#include <tapeline/error.hpp>

#include "tests/model/clock_changes.hpp"
#include "tests/model/clock_walk.hpp"
#include "tests/model/market.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::Calendar;
using views::Interval;
using views::Span;

struct Case {
  const char* name;
  const char* zone;
  const char* offset;
  const char* interval;
  std::string start;  // in UTC, to the minute
  std::string end;
};

std::vector<Case> known_buckets() {
  // clang-format off
  return {
      {"weeks start on Monday", "UTC", "0", "1w", "2024-01-01 00:00", "2024-01-08 00:00"},
      {"weeks count from 1969-12-29", "UTC", "0", "2w", "1969-12-29 00:00", "1970-01-12 00:00"},
      {"seven days are not a week", "UTC", "0", "7d", "1969-12-25 00:00", "1970-01-01 00:00"},
      {"months follow the calendar", "UTC", "0", "1mo", "2024-02-01 00:00", "2024-03-01 00:00"},
      {"months count from January 1970", "UTC", "0", "5mo", "1969-08-01 00:00", "1970-01-01 00:00"},
      {"the day's last bucket may be short", "UTC", "0", "7h", "2024-05-01 21:00", "2024-05-02 00:00"},
      {"the earliest times have buckets", "UTC", "0", "120mo", "1700-01-01 00:00", "1710-01-01 00:00"},
      {"an offset moves the hours", "America/New_York", "9h30m", "4h", "2024-05-01 13:30", "2024-05-01 17:30"},
      {"an offset is on the local clock", "America/New_York", "9h30m", "1d",
       "2024-03-09 14:30", "2024-03-10 13:30"},
      {"a negative offset starts the week on Sunday", "America/New_York", "-7h", "1w",
       "2024-05-05 21:00", "2024-05-12 21:00"},
      {"summer time ends in a day of 25 hours", "America/New_York", "0", "1d",
       "2024-11-03 04:00", "2024-11-04 05:00"},
      {"an hour comes once", "America/New_York", "0", "1h", "2024-11-03 05:00", "2024-11-03 06:00"},
      {"and again, with its own bucket", "America/New_York", "0", "1h", "2024-11-03 06:00", "2024-11-03 07:00"},
      {"a jump past a boundary starts a bucket", "America/New_York", "0", "2h",
       "2024-03-10 07:00", "2024-03-10 08:00"},
      {"summer time goes on after 2037", "America/New_York", "0", "1d", "2050-03-13 05:00", "2050-03-14 04:00"},
      {"a repeated half hour lengthens its hour", "Australia/Lord_Howe", "0", "1h",
       "2024-04-06 14:00", "2024-04-06 15:30"},
      {"a day starts only once", "America/Havana", "0", "1d", "2020-11-01 04:00", "2020-11-02 05:00"},
      {"even if the clock returns to the day before", "America/St_Johns", "0", "1d",
       "2009-11-01 02:30", "2009-11-02 03:30"},
      {"a day with no midnight starts at the jump", "America/Sao_Paulo", "0", "1d",
       "2018-11-04 03:00", "2018-11-05 02:00"},
      {"a skipped day shortens its week", "Pacific/Apia", "0", "1w", "2011-12-26 10:00", "2012-01-01 10:00"},
      {"hours follow the local clock", "Asia/Kathmandu", "0", "1h", "2024-05-01 00:15", "2024-05-01 01:15"},
  };
  // clang-format on
}

TEST_CASE("the calendar and its model both find buckets that are known from the zones' rules") {
  for (const Case& given : known_buckets()) {
    CAPTURE(given.name);
    const Span span{at(given.start + ":00"), at(given.end + ":00")};
    const std::int64_t offset_ns = views::parse_duration_ns(given.offset);
    const Interval interval = Interval::parse(given.interval);
    const Calendar calendar(given.zone, offset_ns);
    CHECK(calendar.bucket_of(span.start_ns, interval) == span);
    CHECK(calendar.bucket_of(span.end_ns - 1, interval) == span);
    const Period walked =
        ClockWalk(given.zone, offset_ns, interval, span.start_ns, span.end_ns).bucket_of(span.start_ns);
    CHECK(Span{walked.start_ns, walked.end_ns} == span);
  }
}

// Tries random times at every distance from the change, and both ends of their buckets.
std::optional<std::int64_t> time_in_wrong_bucket(ClockChange change, std::int64_t offset_ns,
                                                 const Interval& interval, Random& random) {
  const std::int64_t middle_ns = at(change.time);
  const std::int64_t reach_ns = std::min(20 * usual_length_ns(interval), 200 * day_ns);
  const ClockWalk walk(change.zone, offset_ns, interval, middle_ns - reach_ns, middle_ns + reach_ns);
  const Calendar calendar(change.zone, offset_ns);
  for (int probe = 0; probe < 60; ++probe) {
    const std::int64_t near_ns = middle_ns + (random.between(-reach_ns, reach_ns) >> random.between(0, 12));
    const Period period = walk.bucket_of(near_ns);
    for (const std::int64_t time_ns : {near_ns, period.start_ns, period.end_ns - 1}) {
      if (calendar.bucket_of(time_ns, interval) != Span{period.start_ns, period.end_ns}) return time_ns;
      if (interval.name == "1d" && calendar.day_of(time_ns) != period.first_day) return time_ns;
    }
  }
  return std::nullopt;
}

TEST_CASE("buckets match a walk along the local clock, around every kind of change") {
  for (const std::uint64_t seed : seeds(5 * clock_changes.size())) {
    Random random(seed);
    const ClockChange change = clock_changes.at(seed % clock_changes.size());
    const std::int64_t any_offset_ns =
        random.pick({random.between(-47, 47) * 30 * minute_ns, random.between(1, 5) * 30 * minute_ns,
                     random.between(-86'399, 86'399) * second_ns});
    const std::int64_t offset_ns = seed <= clock_changes.size() ? 0 : any_offset_ns;
    for (const char* name : {"1s", "7s",  "90s",    "1m", "7m", "30m", "45m", "1h", "90m", "2h",  "4h",
                             "7h", "13h", "23h59m", "1d", "2d", "5d",  "1w",  "3w", "1mo", "5mo", "12mo"}) {
      const auto wrong_ns = time_in_wrong_bucket(change, offset_ns, Interval::parse(name), random);
      CAPTURE(seed, change.zone, offset_ns, name, wrong_ns.value_or(0));
      REQUIRE_FALSE(wrong_ns.has_value());
    }
  }
}

TEST_CASE("an unknown zone is refused by name") {
  CHECK_THROWS_WITH(Calendar("Mars/Olympus"), ContainsSubstring("'Mars/Olympus' is not a time zone"));
  CHECK_THROWS_AS(Calendar(""), UsageError);
  CHECK_THROWS_AS(Calendar("America"), UsageError);
}

}  // namespace
}  // namespace tapeline::testing
