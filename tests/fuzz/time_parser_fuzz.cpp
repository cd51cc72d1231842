// Each line is a time. A parser that has seen the lines before must read it as a fresh one does, and as
// one does that a leading space keeps off the quick paths. The first byte picks the rules.
#include <array>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "feeders/files/time_parser.hpp"

namespace tapeline::feeders {
namespace {

void require_same(ParsedTime left, ParsedTime right) {
  if (left.time_ns != right.time_ns || left.fault != right.fault) std::abort();
}

void parse_all(unsigned choice, const std::string& text) {
  constexpr std::array formats{"", "", "", "%d/%m/%Y %H:%M:%E*S"};
  TimeRules rules{.format = formats.at(choice % 4), .date_order = static_cast<DateOrder>(choice / 8 % 3)};
  if ((choice & 4) != 0 && !absl::LoadTimeZone("America/New_York", &rules.zone)) std::abort();

  TimeParser seasoned(rules);
  std::istringstream lines(text);
  std::string previous;
  for (std::string line; std::getline(lines, line); previous = line) {
    const std::vector<char> exact(line.begin(), line.end());  // so that ASan sees a read past its end
    const ParsedTime parsed = seasoned.parse({exact.data(), exact.size()});
    require_same(parsed, TimeParser(rules).parse(" " + line));
    require_same(seasoned.parse(previous, line), TimeParser(rules).parse(previous, line));

    const std::array<std::string_view, 2> column{previous, std::string_view(exact.data(), exact.size())};
    std::array<ParsedTime, 2> times;
    seasoned.parse_column(column, times.data());
    require_same(times[0], seasoned.parse(previous));
    require_same(times[1], parsed);
  }
}

}  // namespace
}  // namespace tapeline::feeders

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) tapeline::feeders::parse_all(data[0], {data + 1, data + size});
  return 0;
}
