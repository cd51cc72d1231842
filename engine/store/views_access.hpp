// How the store reaches views that may be running on another thread.
#pragma once

#include <chrono>
#include <functional>

#include <absl/functional/function_ref.h>

#include "engine/store/log_block.hpp"
#include "engine/views/views.hpp"

namespace tapeline::store {

// Gets the views and the position that they have reached. It must be brief, and must not allocate.
using ViewsWork = absl::FunctionRef<void(views::Views&, Position)>;
// Runs the work between two batches, and waits for it.
using ViewsAccess = std::function<void(ViewsWork)>;

// How long one piece of work may go on. Trades wait meanwhile.
class StepClock {
 public:
  bool has_time() const { return std::chrono::steady_clock::now() < end_; }

 private:
  std::chrono::steady_clock::time_point end_ =
      std::chrono::steady_clock::now() + std::chrono::microseconds(10);
};

}  // namespace tapeline::store
