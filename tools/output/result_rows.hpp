// The fields of each result, for every output format.
#pragma once

#include <type_traits>

#include <tapeline/query.hpp>
#include <tapeline/results.hpp>

#include "tools/output/row_writer.hpp"

namespace tapeline::output {

// An alert with the fields that only a running engine gives.
struct LiveAlert {
  const Alert& alert;
};

// The row for any result that an engine gave or stored.
inline LiveAlert live_row(const Alert& alert) { return {alert}; }
template <class Result>
const Result& live_row(const Result& result) {
  return result;
}
template <class Result>
using LiveRow = std::remove_cvref_t<decltype(live_row(Result{}))>;

void describe(const Alert& alert, RowWriter& row);
void describe(const LiveAlert& live, RowWriter& row);
void describe(const Candle& candle, RowWriter& row);
void describe(const Average& average, RowWriter& row);
void describe(const StoredTrade& trade, RowWriter& row);
void describe(const Threshold& threshold, RowWriter& row);

// Empty text is null.
std::optional<std::string_view> unless_empty(std::string_view text);

}  // namespace tapeline::output
