// Results as rows of text.
#pragma once

#include "tools/output/result_fields.hpp"
#include "tools/output/row_writer.hpp"

namespace tapeline::output {

void describe(const Alert& alert, RowWriter& row);
void describe(const LiveAlert& live, RowWriter& row);
void describe(const Candle& candle, RowWriter& row);
void describe(const Average& average, RowWriter& row);
void describe(const StoredTrade& trade, RowWriter& row);
void describe(const Threshold& threshold, RowWriter& row);

}  // namespace tapeline::output
