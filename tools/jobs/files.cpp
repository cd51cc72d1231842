#include "tools/jobs/files.hpp"

#include <algorithm>

#include <tapeline/error.hpp>

#include "engine/views/calendar.hpp"
#include "engine/views/settings.hpp"
#include "tools/output/values.hpp"

namespace tapeline::jobs {

feeders::FileOptions FileArguments::options_for(const ipc::ViewSummary& views, std::int64_t max_future_ns,
                                                const Attendant& attendant) const {
  feeders::FileOptions completed = options;
  completed.max_future_ns = max_future_ns;
  completed.report = attendant.note;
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

std::int64_t parse_bar_length_ns(std::string_view text) {
  return text.ends_with("mo") ? views::Interval::parse(text).nominal_ns() : views::parse_duration_ns(text);
}

void note_idle_views(const ipc::ViewSummary& views, feeders::FileContents contents,
                     feeders::Batch first_batch, const Attendant& attendant) {
  const auto note = [&](std::string_view view, std::string_view why) {
    attendant.note(fmt::format("the {} view gets no input: {}", view, why));
  };
  if (views.has_outliers && contents.bars && !contents.trades) {
    note("outlier", "bars feed only candles and averages; alerts need a file of trades");
  }
  if (views.has_outliers && contents.trades && !contents.amounts) {
    note("outlier", "there is no amount column; name it with --columns amount=NAME");
  }
  if (contents.trades && !contents.prices) {
    constexpr std::string_view why = "there is no price column; name it with --columns price=NAME";
    if (views.has_candles) note("candle", why);
    if (views.has_averages) note("average", why);
  }
  if (!views.has_candles || first_batch.bars.empty()) return;
  const std::int64_t length_ns = std::ranges::max(first_batch.bars, {}, &Bar::length_ns).length_ns;
  const std::string length = views::format_duration(length_ns);
  if (length_ns > views.longest_interval_ns) {
    note("candle",
         fmt::format("the bars are {0} long; it needs --interval {0} or longer, or another --bar-length",
                     length));
  } else if (length_ns > views.shortest_interval_ns) {
    attendant.note(fmt::format("the bars are {} long, so shorter candle intervals get no input", length));
  }
}

void note_unused_rows(const feeders::FileSource& files, const Attendant& attendant) {
  if (files.skipped_messages() != 0) {
    attendant.note(fmt::format("passed over {} with no trade or bar",
                               output::counted(files.skipped_messages(), "message")));
  }
  if (files.rejected_rows() != 0)
    attendant.note(
        fmt::format("rejected {} of the input", output::counted(files.rejected_rows(), "bad row")));
}

}  // namespace tapeline::jobs
