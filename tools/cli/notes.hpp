// What more than one command tells the user on standard error.
#pragma once

#include "tools/cli/commands.hpp"

namespace tapeline::cli {

void note_if_waiting_for(const EngineArguments& engine);

void note_outcomes(std::uint64_t published, const Counts& counts);

jobs::Attendant at_terminal();

}  // namespace tapeline::cli
