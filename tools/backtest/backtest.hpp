// The engine's views over a source, with no engine running. Each returns the outcomes of the records.
#pragma once

#include <absl/functional/function_ref.h>

#include <tapeline/results.hpp>

#include "engine/views/settings.hpp"
#include "feeders/source.hpp"

namespace tapeline::backtest {

Counts find_alerts(feeders::Source& source, const views::Settings& settings,
                   absl::FunctionRef<void(const Alert&)> emit);

// At every change.
Counts find_averages(feeders::Source& source, const views::Settings& settings,
                     absl::FunctionRef<void(const Average&)> emit);

// Once the source has ended: each in its final form, by start, then asset, then view and interval.
Counts find_candles(feeders::Source& source, const views::Settings& settings,
                    absl::FunctionRef<void(const Candle&)> emit);

}  // namespace tapeline::backtest
