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
Counts write_results(const RunArguments& arguments, const views::Settings& settings,
                     feeders::FileSource& files, Finder<Result> find) {
  output::RowWriter rows(arguments.format, Result{});
  AttendedSource source(files,
                        {.after_first_read = [&] { note_if_no_input(arguments.kind, files.contents()); },
                         .before_read = [&] { rows.flush(); }});
  const Counts counts = find(source, settings, [&](const Result& result) { rows.write(result); });
  rows.finish();
  return counts;
}

Counts write_results(const RunArguments& arguments, const views::Settings& settings,
                     feeders::FileSource& files) {
  const auto require = [&](bool present, std::string_view table) {
    if (!present)
      throw UsageError(
          fmt::format("{} has no [{}.NAME] view to emit from", arguments.views.config_path, table));
  };
  if (arguments.kind == ResultKind::alerts) {
    require(!settings.outliers.empty(), "outliers");
    return write_results<Alert>(arguments, settings, files, backtest::find_alerts);
  }
  if (arguments.kind == ResultKind::candles) {
    require(!settings.candles.empty(), "candles");
    return write_results<Candle>(arguments, settings, files, backtest::find_candles);
  }
  require(!settings.averages.empty(), "averages");
  return write_results<Average>(arguments, settings, files, backtest::find_averages);
}

}  // namespace

int run(const RunArguments& arguments) {
  const runtime::Config config = runtime::load_config(arguments.views.config_path, arguments.views.shortcuts);
  feeders::FileOptions options = arguments.files.options_for(config.summary(), config.max_future_ns);
  options.asset_from_file_name = true;
  feeders::FileSource files(options);
  const Counts counts = write_results(arguments, config.views, files);
  if (counts.duplicate() != 0)
    output::note(fmt::format("dropped {}", output::counted(counts.duplicate(), "duplicate trade")));
  return note_unused_rows(files);
}

}  // namespace tapeline::cli
