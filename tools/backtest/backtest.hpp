// The engine's views over an input, with no engine running. Each returns the outcomes of the records.
#pragma once

#include <absl/functional/function_ref.h>

#include <tapeline/results.hpp>

#include "engine/views/settings.hpp"
#include "tools/backtest/input.hpp"

namespace tapeline::backtest {

Counts find_alerts(const Input& input, const views::Settings& settings,
                   absl::FunctionRef<void(const Alert&)> emit);

// At every change.
Counts find_averages(const Input& input, const views::Settings& settings,
                     absl::FunctionRef<void(const Average&)> emit);

// Once the input has ended: each in its final form, by start, then asset, then view and interval.
Counts find_candles(const Input& input, const views::Settings& settings,
                    absl::FunctionRef<void(const Candle&)> emit);

}  // namespace tapeline::backtest
