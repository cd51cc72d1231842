#include "tools/backtest/backtest.hpp"
#include "tools/cli/attended_source.hpp"
#include "tools/cli/notes.hpp"
#include "tools/output/console.hpp"
#include "tools/output/result_rows.hpp"

namespace tapeline::cli {
namespace {

template <class Result>
using Finder = Counts (*)(feeders::Source&, const views::Settings&, absl::FunctionRef<void(const Result&)>);

template <class Result>
Counts write_results(const RunArguments& arguments, const runtime::Config& config, feeders::FileSource& files,
                     Finder<Result> find) {
  output::RowWriter rows(arguments.format, Result{});
  ipc::ViewSummary emitting = config.summary();
  emitting.has_outliers = arguments.kind == ResultKind::alerts;
  emitting.has_candles = arguments.kind == ResultKind::candles;
  emitting.has_averages = arguments.kind == ResultKind::averages;
  AttendedSource source(
      files,
      {.after_first_read = [&](feeders::Batch first) { note_idle_views(emitting, files.contents(), first); },
       .before_read = [&] { rows.flush(); }});
  const Counts counts = find(source, config.views, [&](const Result& result) { rows.write(result); });
  rows.finish();
  return counts;
}

Counts write_results(const RunArguments& arguments, const runtime::Config& config,
                     feeders::FileSource& files) {
  const auto require = [&](bool present, std::string_view table) {
    if (!present)
      throw UsageError(
          fmt::format("{} has no [{}.NAME] view to emit from", arguments.views.config_path, table));
  };
  if (arguments.kind == ResultKind::alerts) {
    require(!config.views.outliers.empty(), "outliers");
    return write_results<Alert>(arguments, config, files, backtest::find_alerts);
  }
  if (arguments.kind == ResultKind::candles) {
    require(!config.views.candles.empty(), "candles");
    return write_results<Candle>(arguments, config, files, backtest::find_candles);
  }
  require(!config.views.averages.empty(), "averages");
  return write_results<Average>(arguments, config, files, backtest::find_averages);
}

}  // namespace

int run(const RunArguments& arguments) {
  const runtime::Config config = runtime::load_config(arguments.views.config_path, arguments.views.shortcuts);
  feeders::FileOptions options = arguments.files.options_for(config.summary(), config.max_future_ns);
  options.asset_from_file_name = true;
  feeders::FileSource files(options);
  const Counts counts = write_results(arguments, config, files);
  if (counts.duplicate() != 0)
    output::note(fmt::format("dropped {}", output::counted(counts.duplicate(), "duplicate trade")));
  return note_unused_rows(files);
}

}  // namespace tapeline::cli
