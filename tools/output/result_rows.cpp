#include "tools/output/result_rows.hpp"

namespace tapeline::output {

// Flattened, the sizes of the names are constants, and a field costs a few instructions beside its value.
[[gnu::flatten]] void describe(const Alert& alert, RowWriter& row) { put_fields(alert, row); }
[[gnu::flatten]] void describe(const LiveAlert& live, RowWriter& row) { put_fields(live, row); }
[[gnu::flatten]] void describe(const Candle& candle, RowWriter& row) { put_fields(candle, row); }
[[gnu::flatten]] void describe(const Average& average, RowWriter& row) { put_fields(average, row); }
[[gnu::flatten]] void describe(const StoredTrade& trade, RowWriter& row) { put_fields(trade, row); }
void describe(const Threshold& threshold, RowWriter& row) { put_fields(threshold, row); }

}  // namespace tapeline::output
