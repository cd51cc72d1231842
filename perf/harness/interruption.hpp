#pragma once

#include <tapeline/error.hpp>

#include "tools/cli/stop_signals.hpp"

namespace tapeline::perf {

// Throws Error if a signal has asked for a stop, so that the destructors clean up.
inline void check_not_interrupted() {
  if (cli::stop_requested()) throw Error("interrupted");
}

}  // namespace tapeline::perf
