// The model of the outlier view: every window is a sorted list.
#pragma once

#include <string>
#include <vector>

#include <tapeline/results.hpp>

#include "engine/views/settings.hpp"
#include "tests/model/record.hpp"

namespace tapeline::testing {

// What is wrong with `alerts` as the view's answer to the accepted `records`; empty if nothing is.
//
//   CHECK(fault_in_alerts(trades, alerts) == no_fault);
//
// Only the order within an asset matters. Alerts of other views are ignored, and so are `shard`, `seq` and
// the fields that only a running engine sets.
std::string fault_in_alerts(const Records& records, const std::vector<Alert>& alerts,
                            const views::OutlierSettings& view = {});

}  // namespace tapeline::testing
