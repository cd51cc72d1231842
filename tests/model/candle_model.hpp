// The model of the candle view: a GROUP BY over all accepted records.
#pragma once

#include <string>
#include <vector>

#include <tapeline/results.hpp>

#include "engine/views/settings.hpp"
#include "tests/model/record.hpp"

namespace tapeline::testing {

// What is wrong with `candles` as the view's final candles for the accepted `records`; empty if nothing is.
// They may come in any order. Candles of other views are ignored, and so are `shard`, `seq`, `revision` and
// `closed`.
std::string fault_in_candles(const Records& records, const std::vector<Candle>& candles,
                             const views::CandleSettings& view);

}  // namespace tapeline::testing
