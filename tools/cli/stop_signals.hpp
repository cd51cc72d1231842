#pragma once

namespace tapeline::cli {

// From now on the first SIGINT, SIGTERM or SIGHUP only asks the program to stop. A second one ends it.
void catch_stop_signals();
bool stop_requested();

}  // namespace tapeline::cli
