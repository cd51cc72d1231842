// The fields of each result, for every output format.
#pragma once

#include <tapeline/results.hpp>

#include "tools/output/row_writer.hpp"

namespace tapeline::output {

// An alert with the fields that only a running engine gives.
struct LiveAlert {
  const Alert& alert;
};

void describe(const Alert& alert, RowWriter& row);
void describe(const LiveAlert& live, RowWriter& row);
void describe(const Candle& candle, RowWriter& row);
void describe(const Average& average, RowWriter& row);

// Empty text is null.
std::optional<std::string_view> unless_empty(std::string_view text);

}  // namespace tapeline::output
