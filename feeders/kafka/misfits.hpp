// A closer look at the messages that yield no trade.
#pragma once

#include <string>
#include <string_view>

#include "feeders/files/layout.hpp"

namespace tapeline::kafka {

// Whether other flags might find a trade in it. This is a guess, so no offset may depend on it.
bool looks_like_data(std::string_view text);

// Whether an array of objects stands where a trade would: at the top, on a path of --columns, or as a member
// whose first object reads as a trade.
bool holds_array_of_trades(std::string_view text, const feeders::Layout& layout);

// The message as a line of JSON Lines, with `asset` added unless that is empty or the message has its own.
std::string line_with_asset(std::string_view text, std::string_view asset, const feeders::Layout& layout);

}  // namespace tapeline::kafka
