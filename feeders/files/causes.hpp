// Why a cell cannot be read, and the flag that would settle it.
#pragma once

#include <string>
#include <string_view>

#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

std::string explain_number(Field field, std::string_view cell, const Layout& layout);
std::string explain_time(TimeFault fault, std::string_view date, std::string_view time, const Layout& layout);

}  // namespace tapeline::feeders
