#include "tools/jobs/query.hpp"

#include <fmt/core.h>

#include "engine/runtime/config.hpp"
#include "engine/store/query/stored_data.hpp"
#include "feeders/files/time_parser.hpp"

namespace tapeline::jobs {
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
store::Path directory_to_read(const QueryArguments& arguments, const Attendant& attendant) {
  if (!arguments.data.empty()) return arguments.data;
  if (ipc::EngineLink::open(arguments.name)) return {};
  store::Path usual = runtime::default_data_directory(arguments.name);
  if (std::filesystem::exists(usual)) {
    attendant.note(
        fmt::format("no engine named '{}' is running; reading {}", arguments.name, usual.string()));
    return usual;
  }
  throw Error(
      fmt::format("no engine named '{}' is running, and there is no {}; start one, or give --data DIR",
                  arguments.name, usual.string()));
}

}  // namespace

template <class Result>
void query(const QueryArguments& arguments, const Attendant& attendant,
           absl::FunctionRef<void(const Result&)> emit) {
  check_options(arguments);
  const store::Path directory = directory_to_read(arguments, attendant);
  bool has_results = false;
  const auto take = [&](const Result& result) {
    emit(result);
    has_results = true;
    return true;
  };
  if (directory.empty()) {
    ipc::query_engine<Result>(arguments.name, arguments.kind, arguments.query, take, attendant.take_turn);
  } else {
    const store::StoredData data(directory, store::need_for<Result>, attendant.note);
    std::vector shards(data.shards().begin(), data.shards().end());
    for (store::ShardAccess& shard : shards) shard.between_reads = attendant.take_turn;
    store::answer<Result>(shards, arguments.query, take);
  }
  attendant.end_results();
  if (!has_results && !arguments.query.interval.empty() && arguments.query.limit != 0) {
    attendant.note(
        "no stored candle fits; if bars were fed that are longer than the stored intervals, `run --data DIR "
        "--emit candles` makes theirs");
  }
}

template void query(const QueryArguments&, const Attendant&, absl::FunctionRef<void(const StoredTrade&)>);
template void query(const QueryArguments&, const Attendant&, absl::FunctionRef<void(const Alert&)>);
template void query(const QueryArguments&, const Attendant&, absl::FunctionRef<void(const Candle&)>);
template void query(const QueryArguments&, const Attendant&, absl::FunctionRef<void(const Threshold&)>);
template void query(const QueryArguments&, const Attendant&, absl::FunctionRef<void(const Average&)>);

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

}  // namespace tapeline::jobs
