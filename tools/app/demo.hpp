#pragma once

namespace tapeline::app {

// Shows the product at work for a few seconds, and leaves nothing behind. Returns the exit status.
int demo();

}  // namespace tapeline::app
