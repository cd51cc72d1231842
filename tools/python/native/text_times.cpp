#include "tools/python/native/text_times.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/causes.hpp"
#include "feeders/files/time_census.hpp"

namespace tapeline::python {
namespace {

using feeders::ParsedTime;
using feeders::TimeFault;

// Calls visit(row, date, time, parsed) for as long as that returns true.
template <class Visit>
void parse_rows(TextColumn& times, TextColumn* dates, const feeders::TimeRules& rules, Visit visit) {
  feeders::TimeParser parser(rules);
  std::vector<std::string_view> date_cells;
  std::vector<std::string_view> time_cells;
  for (std::size_t first = 0; first < times.size(); first += time_cells.size()) {
    time_cells.resize(std::min(8 * rows_per_read, times.size() - first));
    date_cells.resize(time_cells.size());
    times.read(first, time_cells);
    if (dates != nullptr) dates->read(first, date_cells);
    for (std::size_t row = 0; row < time_cells.size(); ++row) {
      const std::string_view date = date_cells[row];
      const std::string_view time = time_cells[row];
      if (!visit(first + row, date, time, dates != nullptr ? parser.parse(date, time) : parser.parse(time)))
        return;
    }
  }
}

}  // namespace

TimeFaults read_times(TextColumn& times, TextColumn* dates, feeders::FileOptions options,
                      std::span<std::int64_t> times_ns, const std::function<void()>& take_turn) {
  options.paths = {""};
  const feeders::Settings settings(std::move(options));
  feeders::Layout layout{.name = "the time column", .times = settings.times};

  feeders::TimeCensus census;
  parse_rows(times, dates, layout.times, [&](std::size_t row, auto date, auto time, ParsedTime parsed) {
    if (parsed.fault != TimeFault::unreadable)
      census.add(date, time, parsed, layout,
                 [&](std::string_view cause) { return fmt::format("row {}: {}", row, cause); });
    return census.rows() < feeders::TimeCensus::usual_rows || !census.ambiguity().empty();
  });
  census.conclude(layout);

  constexpr std::size_t most_listed = 10;
  TimeFaults faults;
  parse_rows(times, dates, layout.times, [&](std::size_t row, auto date, auto time, ParsedTime parsed) {
    times_ns[row] =
        parsed.fault == TimeFault::none ? std::max(parsed.time_ns, missing_time + 1) : missing_time;
    if (parsed.fault != TimeFault::none && faults.size() < most_listed)
      faults[row] = feeders::explain_time(parsed.fault, date, time, layout);
    if (row % rows_per_read == 0) take_turn();
    return true;
  });
  if (census.rows() == 0 && !faults.empty()) throw Error("row 0: " + faults[0]);
  return faults;
}

}  // namespace tapeline::python
