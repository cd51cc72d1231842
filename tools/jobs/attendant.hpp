#pragma once

#include <functional>
#include <string_view>

namespace tapeline::jobs {

// Whoever has started a job.
struct Attendant {
  std::function<void(std::string_view)> note;  // gets what the user should know
  std::function<void()> take_turn = [] {};     // runs between steps, and may throw to end the job
  std::function<void()> end_results = [] {};   // runs after the last result, before the closing notes
  bool sees_progress = false;                  // as a bar on the terminal
};

}  // namespace tapeline::jobs
