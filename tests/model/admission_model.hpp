// The model of the checks that depend on earlier records: repeated ids, and bars that overlap trades.
#pragma once

#include <vector>

#include <tapeline/records.hpp>

#include "tests/model/record.hpp"

namespace tapeline::testing {

// The outcome of each record, given that each is valid by itself.
std::vector<Outcome> expected_outcomes(const Records& records);

// Those whose outcome is `applied`.
Records accepted(const Records& records);

}  // namespace tapeline::testing
