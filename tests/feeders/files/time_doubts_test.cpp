// Times that could be read in two ways, in whole files.
#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

Reading read_times(const Lines& times, feeders::FileOptions options = {}) {
  std::string text = "time;price\n";
  for (const std::string& time : times) text += time + ";1\n";
  return read_text(text, std::move(options));
}

Lines records_at(Lines times) {
  for (std::string& time : times) time += " in 1 -";
  return times;
}

TEST_CASE("twelve digits are a date and time, unless the other rows are ms") {
  const Reading dates = read_times({"202405131000", "202413131000", "202405131001"});
  CHECK(dates.records == records_at({"2024-05-13T10:00:00", "2024-05-13T10:01:00"}));
  CHECK(dates.rejected_rows == 1);
  CHECK(read_times({"202348800000", "202405131000", "946684800000"}).records ==
        records_at({"1976-05-31T00:00:00", "1976-05-31T15:38:51", "2000-01-01T00:00:00"}));
}

TEST_CASE("a compact date that does not show its order is refused, with the formats that fit") {
  const auto [time, formats] = GENERATE(table<std::string, std::string>({
      {"13052024", "'%d%m%Y', or %s"},
      {"1052024", "'%d%m%Y' or '%m%d%Y'"},
      {"240513", "'%y%m%d' or '%d%m%y'"},
      {"202405", "'%Y%m'"},
      {"130520241000", "'%d%m%Y%H%M'"},
      {"240513100001", "'%y%m%d%H%M%S'"},
      {"05132024100001", "'%m%d%Y%H%M%S'"},
  }));
  CHECK_THROWS_WITH(read_times({"0", time}), ContainsSubstring("give --time-format " + formats));
}

TEST_CASE("small numbers are times only where the times are counters") {
  const std::string real = GENERATE("1715594400", "2024-05-13 10:00", "202405131000");
  const std::string small = GENERATE("0", "-1", "7", "240513");
  for (const Lines& times : {Lines{real, small}, Lines{small, real}}) {
    const Reading reading = read_times(times);
    CHECK(reading.records == records_at({"2024-05-13T10:00:00"}));
    CHECK_THAT(reading.reports.at(0), ContainsSubstring("'" + small + "' is a small number"));
  }
  CHECK(read_times({real, "0", "0"}).rejected_rows == 2);
  CHECK(read_times({"0", "1", "2", "240513"}).records.size() == 4);
  CHECK(read_times({"1715594400", "0"}, {.time_format = "%s"}).records.size() == 2);
}

TEST_CASE("a time in January 1970 that is to be published names a file's flags") {
  CHECK_THAT(read_times({"1"}, {.published = true}).reports.at(0), ContainsSubstring("January 1970") &&
                                                                       ContainsSubstring("--time-format") &&
                                                                       !ContainsSubstring("is ns"));
}

TEST_CASE("a format's year is four digits, whatever follows it") {
  const auto [format, time, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"%Y%m%d", "20240513", "2024-05-13T00:00:00"},
      {"%Y%m%d%H%M", "202405131005", "2024-05-13T10:05:00"},
      {"%Y%m%d %H%M", "20240513 1005", "2024-05-13T10:05:00"},
      {"%d%m%Y%H%M%S", "13052024100501", "2024-05-13T10:05:01"},
      {"%y%m%d", "240513", "2024-05-13T00:00:00"},
      {"%%Y %Y%m%d", "%Y 20240513", "2024-05-13T00:00:00"},
  }));
  CHECK(read_times({time}, {.time_format = format}).records == records_at({expected}));
}

TEST_CASE("a directive that would be ignored is refused") {
  CHECK_THROWS_WITH(read_times({"2024-134"}, {.time_format = "%Y-%j"}),
                    ContainsSubstring("does not take %j"));
}

TEST_CASE("the name of a zone is UTC, or what --input-tz has at that time") {
  feeders::FileOptions options{.time_format = "%Y-%m-%d %H:%M:%S %Z"};
  CHECK_THAT(read_times({"2024-05-13 10:00:01 EST"}, options).reports.at(0), ContainsSubstring("--input-tz"));

  options.input_tz = "America/New_York";
  const Reading reading =
      read_times({"2024-05-13 10:00:01 UTC", "2024-05-13 10:00:02 GMT", "2024-05-13 10:00:03 Z",
                  "2024-05-13 10:00:04 EDT", "2024-11-03 01:30:00 EDT", "2024-11-03 01:30:00 EST",
                  "2024-05-13 10:00:01 EST", "2024-03-10 02:30:00 EST", "2024-05-13 10:00:01 GMT+2",
                  "2024-01-13 10:00:01 AEST"},
                 options);
  CHECK(reading.records == records_at({"2024-05-13T10:00:01", "2024-05-13T10:00:02", "2024-05-13T10:00:03",
                                       "2024-05-13T14:00:04", "2024-11-03T05:30:00", "2024-11-03T06:30:00"}));
  CHECK(reading.rejected_rows == 4);
}

TEST_CASE("the formats offered for an unsettled order read the value") {
  const auto [time, rest, clock] = GENERATE(table<std::string, std::string, std::string>({
      {"01/02/2024", "", "00:00:00"},
      {"01/02/2024 10:00", " %H:%M", "10:00:00"},
      {"1/2/2024 1:05:06 pm", " %I:%M:%S %p", "13:05:06"},
      {"01/02/2024 100001 UTC", " %H%M%S %Z", "10:00:01"},
      {"01/02/2024T10:00:01.25+02:00", "T%H:%M:%E*S%Ez", "08:00:01.25"},
  }));
  const std::string day_first = "%d/%m/%Y" + rest;
  const std::string month_first = "%m/%d/%Y" + rest;
  CHECK_THROWS_WITH(read_times({time}), ContainsSubstring("'" + day_first + "' or '" + month_first + "'"));
  CHECK(read_times({time}, {.time_format = day_first}).records == records_at({"2024-02-01T" + clock}));
  CHECK(read_times({time}, {.time_format = month_first}).records == records_at({"2024-01-02T" + clock}));
  CHECK_THROWS_WITH(read_text("date,time,price\n01.02.2024,10:00,1\n"),
                    ContainsSubstring("'%d.%m.%Y %H:%M'"));
}

}  // namespace
}  // namespace tapeline::testing
