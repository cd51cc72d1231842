#include "engine/runtime/storage.hpp"
#include "engine/store/query/stored_data.hpp"
#include "feeders/files/time_parser.hpp"
#include "tools/cli/commands.hpp"
#include "tools/output/console.hpp"
#include "tools/output/result_writer.hpp"

namespace tapeline::cli {
namespace {

using ipc::QueryKind;

void check_options(const QueryArguments& arguments) {
  const Query& query = arguments.query;
  if (!query.interval.empty() && arguments.kind != QueryKind::candles)
    throw UsageError("--interval is for candles");
  if (!query.quantile.empty() && arguments.kind != QueryKind::thresholds)
    throw UsageError("--quantile is for thresholds");
  if (arguments.kind == QueryKind::thresholds && (query.since_ns != INT64_MIN || query.until_ns != INT64_MAX))
    throw UsageError("thresholds are those of the current windows, so --since and --until do not apply");
  if (query.since_ns > query.until_ns) throw UsageError("--since is after --until");
}

// Empty if a running engine is to answer.
store::Path directory_to_read(const QueryArguments& arguments) {
  if (!arguments.data.empty()) return arguments.data;
  if (ipc::EngineLink::open(arguments.name)) return {};
  store::Path usual = runtime::default_data_directory(arguments.name);
  if (std::filesystem::exists(usual)) {
    output::note(fmt::format("no engine named '{}' is running; reading {}", arguments.name, usual.string()));
    return usual;
  }
  throw Error(
      fmt::format("no engine named '{}' is running, and there is no {}; start one, or give --data DIR",
                  arguments.name, usual.string()));
}

template <class Result>
void write_answer(const QueryArguments& arguments, const store::Path& directory) {
  output::ResultWriter<Result, output::LiveRow<Result>> rows(arguments.format);
  bool has_rows = false;
  const auto write = [&](const Result& result) {
    has_rows = true;
    rows.write(result);
    return true;
  };
  if (directory.empty()) {
    ipc::query_engine<Result>(arguments.name, arguments.kind, arguments.query, write);
  } else {
    const store::StoredData data(directory, store::need_for<Result>, output::note);
    store::answer<Result>(data.shards(), arguments.query, write);
  }
  rows.finish();
  if (!has_rows && !arguments.query.interval.empty() && arguments.query.limit != 0) {
    output::note(
        "no stored candle fits; if bars were fed that are longer than the stored intervals, `run --data DIR "
        "--emit candles` makes theirs");
  }
}

}  // namespace

std::int64_t parse_time_ns(const std::string& text) {
  const feeders::TimeRules rules{.zone = absl::UTCTimeZone()};
  const feeders::ParsedTime time = feeders::TimeParser(rules).parse(text);
  // A few digits are more likely a year or a month than a moment in 1970.
  const bool is_doubtful = text.size() < 8 && text != "0";
  if (time.fault == feeders::TimeFault::none && !is_doubtful) return time.time_ns;
  throw UsageError(
      fmt::format("'{}' is not a time: write one such as 2024-05-13, 2024-05-13T09:30:00-04:00 or "
                  "1715607000",
                  text));
}

int query(const QueryArguments& arguments) {
  check_options(arguments);
  const store::Path directory = directory_to_read(arguments);
  ipc::with_result_of(arguments.kind,
                      [&]<class Result>(const Result&) { write_answer<Result>(arguments, directory); });
  return exit_done;
}

}  // namespace tapeline::cli
