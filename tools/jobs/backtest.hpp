// `run`: the views over files, columns or stored history, with no engine.
#pragma once

#include <string>

#include <absl/functional/function_ref.h>

#include "engine/runtime/config.hpp"
#include "tools/backtest/input.hpp"
#include "tools/jobs/files.hpp"

namespace tapeline::jobs {

enum class ResultKind { alerts, candles, averages };

// Returns visit(Result{}) for the type of result that the kind has.
template <class Visit>
auto with_result_of(ResultKind kind, Visit visit) {
  if (kind == ResultKind::alerts) return visit(Alert{});
  return kind == ResultKind::candles ? visit(Candle{}) : visit(Average{});
}

struct ViewArguments {
  std::string config_path;
  runtime::Shortcuts shortcuts;
};

template <class Result>
class Backtest {
 public:
  using Emit = absl::FunctionRef<void(const Result&)>;

  // Throws UsageError for wrong settings, or if no view gives such results.
  Backtest(const ViewArguments& views, Attendant attendant);

  // Returns how many rows were rejected.
  std::uint64_t over_files(const FileArguments& arguments, Emit emit) const;
  void over_history(const std::string& directory, Emit emit) const;
  // The contents are asked for once the source has given its first batch.
  Counts over(feeders::Source& source, TimeLimits limits, absl::FunctionRef<feeders::FileContents()> contents,
              Emit emit) const;

  const runtime::Config& config() const { return config_; }

 private:
  runtime::Config config_;
  Attendant attendant_;
};

extern template class Backtest<Alert>;
extern template class Backtest<Candle>;
extern template class Backtest<Average>;

}  // namespace tapeline::jobs
