#include <algorithm>
#include <filesystem>

#include "tools/cli/commands.hpp"
#include "tools/cli/notes.hpp"
#include "tools/output/result_writer.hpp"

namespace tapeline::cli {
namespace {

template <class Result>
int run_views(const RunArguments& arguments) {
  output::ResultWriter<Result> rows(arguments.format);
  const auto write = [&](const Result& result) { rows.write(result); };
  jobs::Attendant attendant = at_terminal();
  attendant.end_results = [&] { rows.finish(); };
  if (!arguments.data.empty()) {
    jobs::Backtest<Result>(arguments.views, attendant).over_history(arguments.data, write);
    return exit_done;
  }
  const bool input_may_wait = std::ranges::any_of(arguments.files.options.paths, [](const std::string& path) {
    std::error_code reported_later;
    return !std::filesystem::is_regular_file(path, reported_later);
  });
  attendant.take_turn = [&] { input_may_wait ? rows.flush_and_wait() : rows.flush(); };
  const jobs::Backtest<Result> backtest(arguments.views, attendant);
  return backtest.over_files(arguments.files, write) == 0 ? exit_done : exit_failed;
}

}  // namespace

int run(const RunArguments& arguments) {
  if (arguments.data.empty() == arguments.files.options.paths.empty())
    throw UsageError("give files, '-' for standard input, or --data DIR");
  return jobs::with_result_of(arguments.kind,
                              [&]<class Result>(const Result&) { return run_views<Result>(arguments); });
}

}  // namespace tapeline::cli
