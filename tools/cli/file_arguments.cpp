#include <tapeline/error.hpp>

#include "engine/views/calendar.hpp"
#include "tools/cli/commands.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {

feeders::FileOptions FileArguments::options_for(const ipc::ViewSummary& views,
                                                std::int64_t max_future_ns) const {
  feeders::FileOptions completed = options;
  completed.max_future_ns = max_future_ns;
  completed.report = output::note;
  // A date with no time stands for the start of that day's candle.
  if (views.days_start_together) {
    const views::Calendar calendar(views.day_zone.str(), views.day_offset_ns);
    completed.start_of_date = [calendar](std::int64_t day) { return calendar.start_of_day_ns(day); };
  } else if (views.has_candles && !names_zone) {
    completed.start_of_date = [](std::int64_t) -> std::int64_t {
      throw Error(
          "a date with no time is ambiguous, because the candle views start their days at different times; "
          "give --input-tz to read it as midnight in that zone");
    };
  }
  return completed;
}

}  // namespace tapeline::cli
