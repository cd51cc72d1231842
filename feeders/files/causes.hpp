// Why a cell or a row cannot be read, and the flag that would settle it.
#pragma once

#include <string>
#include <string_view>

#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

std::string explain_number(Field field, std::string_view cell, const Layout& layout);
std::string explain_time(TimeFault fault, std::string_view date, std::string_view time, const Layout& layout);
std::string explain_outcome(Outcome outcome);

// Three of a bar's four prices are not trades, unless --columns says so. Empty for anything else.
// `likely_close` is the name to suggest for a missing close.
std::string explain_partial_bar(const PerField<bool>& supplies, const ColumnChoice& columns,
                                std::string_view likely_close);

}  // namespace tapeline::feeders
