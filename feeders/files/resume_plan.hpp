// Works out what of each file an engine has yet to be fed.
#pragma once

#include <deque>
#include <vector>

#include "feeders/files/input.hpp"
#include "feeders/files/resumption.hpp"

namespace tapeline::feeders {

// Gives each file its key and the place to go on from, or leaves it out. Throws Error for a file of trades
// of which it cannot be told what was fed.
std::vector<Resumption> plan_resumption(std::deque<Input>& inputs, const FileOptions& options);

}  // namespace tapeline::feeders
