// The model of the moving average: a list of each asset's last N records.
#pragma once

#include <string>
#include <vector>

#include <tapeline/results.hpp>

#include "engine/views/settings.hpp"
#include "tests/model/record.hpp"

namespace tapeline::testing {

// What is wrong with `averages` as every change that the accepted `records` make to the view; empty if
// nothing is. Only the order within an asset matters. Averages of other views are ignored.
std::string fault_in_averages(const Records& records, const std::vector<Average>& averages,
                              const views::AverageSettings& view = {});

}  // namespace tapeline::testing
