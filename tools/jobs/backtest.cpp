#include "tools/jobs/backtest.hpp"

#include "tools/backtest/backtest.hpp"
#include "tools/jobs/attended_source.hpp"
#include "tools/output/values.hpp"

namespace tapeline::jobs {
namespace {

template <class Result>
struct ViewOf;

template <>
struct ViewOf<Alert> {
  static constexpr std::string_view table = "outliers";
  static constexpr auto is_present = &ipc::ViewSummary::has_outliers;
  static constexpr auto find = backtest::find_alerts;
};

template <>
struct ViewOf<Candle> {
  static constexpr std::string_view table = "candles";
  static constexpr auto is_present = &ipc::ViewSummary::has_candles;
  static constexpr auto find = backtest::find_candles;
};

template <>
struct ViewOf<Average> {
  static constexpr std::string_view table = "averages";
  static constexpr auto is_present = &ipc::ViewSummary::has_averages;
  static constexpr auto find = backtest::find_averages;
};

}  // namespace

template <class Result>
Backtest<Result>::Backtest(const ViewArguments& views, Attendant attendant)
    : config_(runtime::load_config(views.config_path, views.shortcuts)), attendant_(std::move(attendant)) {
  if (!(config_.summary().*ViewOf<Result>::is_present))
    throw UsageError(
        fmt::format("{} has no [{}.NAME] view to emit from", views.config_path, ViewOf<Result>::table));
}

template <class Result>
std::uint64_t Backtest<Result>::over_files(const FileArguments& arguments, Emit emit) const {
  feeders::FileOptions options = arguments.options_for(config_.summary(), config_.max_future_ns, attendant_);
  options.asset_from_file_name = true;
  feeders::FileSource files(options);
  // The reader checks the times itself: the clock moves on while it waits for a pipe.
  over(
      files, {.latest_ns = INT64_MAX}, [&] { return files.contents(); }, emit);
  note_unused_rows(files, attendant_);
  return files.rejected_rows();
}

template <class Result>
void Backtest<Result>::over_history(const std::string& directory, Emit emit) const {
  ViewOf<Result>::find(backtest::history_in(directory, attendant_.note, attendant_.take_turn), config_.views,
                       emit);
  attendant_.end_results();
}

template <class Result>
Counts Backtest<Result>::over(feeders::Source& source, TimeLimits limits,
                              absl::FunctionRef<feeders::FileContents()> contents, Emit emit) const {
  ipc::ViewSummary emitting = config_.summary();
  emitting.has_outliers = emitting.has_candles = emitting.has_averages = false;
  emitting.*ViewOf<Result>::is_present = true;
  const Counts counts = [&] {
    AttendedSource attended(source, attendant_, [&](feeders::Batch first) {
      note_idle_views(emitting, contents(), first, attendant_);
    });
    return ViewOf<Result>::find(backtest::records_of(attended, limits), config_.views, emit);
  }();  // which has taken the progress bar away
  attendant_.end_results();
  if (counts.duplicate() != 0)
    attendant_.note(fmt::format("dropped {}", output::counted(counts.duplicate(), "duplicate trade")));
  return counts;
}

template class Backtest<Alert>;
template class Backtest<Candle>;
template class Backtest<Average>;

}  // namespace tapeline::jobs
