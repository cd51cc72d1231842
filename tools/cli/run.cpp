#include <algorithm>
#include <filesystem>

#include "tools/backtest/backtest.hpp"
#include "tools/cli/attended_source.hpp"
#include "tools/cli/notes.hpp"
#include "tools/output/console.hpp"
#include "tools/output/result_writer.hpp"

namespace tapeline::cli {
namespace {

template <class Result>
using Finder = Counts (*)(const backtest::Input&, const views::Settings&,
                          absl::FunctionRef<void(const Result&)>);

int run_files(const RunArguments& arguments, const runtime::Config& config, absl::FunctionRef<void()> flush,
              absl::FunctionRef<Counts(const backtest::Input&)> write) {
  feeders::FileOptions options = arguments.files.options_for(config.summary(), config.max_future_ns);
  options.asset_from_file_name = true;
  feeders::FileSource files(options);
  ipc::ViewSummary emitting = config.summary();
  emitting.has_outliers = arguments.kind == ResultKind::alerts;
  emitting.has_candles = arguments.kind == ResultKind::candles;
  emitting.has_averages = arguments.kind == ResultKind::averages;
  std::optional<AttendedSource> source;
  source.emplace(files, AttendedSource::Hooks{.after_first_read =
                                                  [&](feeders::Batch first) {
                                                    note_idle_views(emitting, files.contents(), first);
                                                  },
                                              .before_read = flush});
  const Counts counts = write(backtest::records_of(*source));
  source.reset();  // and with it the progress bar
  if (counts.duplicate() != 0)
    output::note(fmt::format("dropped {}", output::counted(counts.duplicate(), "duplicate trade")));
  return note_unused_rows(files);
}

template <class Result>
int run_views(const RunArguments& arguments, const runtime::Config& config, Finder<Result> find,
              bool has_view, std::string_view table) {
  if (!has_view)
    throw UsageError(
        fmt::format("{} has no [{}.NAME] view to emit from", arguments.views.config_path, table));
  output::ResultWriter<Result> rows(arguments.format);
  const auto write = [&](const backtest::Input& input) {
    const Counts counts = find(input, config.views, [&](const Result& result) { rows.write(result); });
    rows.finish();
    return counts;
  };
  const bool input_may_wait = std::ranges::any_of(arguments.files.options.paths, [](const std::string& path) {
    std::error_code reported_later;
    return !std::filesystem::is_regular_file(path, reported_later);
  });
  const auto flush = [&] { input_may_wait ? rows.flush_and_wait() : rows.flush(); };
  if (arguments.data.empty()) return run_files(arguments, config, flush, write);
  write(backtest::history_in(arguments.data, output::note));
  return exit_done;
}

}  // namespace

int run(const RunArguments& arguments) {
  if (arguments.data.empty() == arguments.files.options.paths.empty())
    throw UsageError("give files, '-' for standard input, or --data DIR");
  const runtime::Config config = runtime::load_config(arguments.views.config_path, arguments.views.shortcuts);
  const views::Settings& views = config.views;
  if (arguments.kind == ResultKind::alerts)
    return run_views<Alert>(arguments, config, backtest::find_alerts, !views.outliers.empty(), "outliers");
  if (arguments.kind == ResultKind::candles)
    return run_views<Candle>(arguments, config, backtest::find_candles, !views.candles.empty(), "candles");
  return run_views<Average>(arguments, config, backtest::find_averages, !views.averages.empty(), "averages");
}

}  // namespace tapeline::cli
