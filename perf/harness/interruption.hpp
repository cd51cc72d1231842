// Ending in good order on Ctrl-C.
#pragma once

#include <sys/types.h>

#include <tapeline/error.hpp>

#include "tools/cli/stop_signals.hpp"

namespace tapeline::perf {

void catch_interruptions();

// A producer waits for as long as a live engine holds it back, as on a full disk, so a signal must stop the
// engine too. With 0, it stops none.
void pass_interruptions_to(pid_t engine);

// Throws Error if a signal has asked for a stop, so that the destructors clean up.
inline void check_not_interrupted() {
  if (cli::stop_requested()) throw Error("interrupted");
}

}  // namespace tapeline::perf
