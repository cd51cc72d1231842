// The usual prices and amounts, a column at a time.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace tapeline::feeders {

inline constexpr std::size_t most_short_numbers = 64;  // in one call

// Converts each cell that is digits and at most one mark, in up to 16 bytes. Any other gives NaN, and is
// left to parse_number(). Eight bytes must be readable from the start of each cell that is not empty.
// Returns whether it converted them all.
bool parse_short_numbers(std::span<const std::string_view> cells, char mark, double* values);

}  // namespace tapeline::feeders
