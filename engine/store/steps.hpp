// The moments between which a crash leaves something different behind. A test can crash at each of them.
#pragma once

namespace tapeline::store {

enum class Step {
  rows_appended,
  rows_committed,
  alert_published,
  batch_applied,
  ring_released,
  block_sealed,
  file_created,
  file_written,
  file_synced,
  file_renamed,
  file_removed,
  assets_frozen,
  log_replayed,
};
inline constexpr int step_count = static_cast<int>(Step::log_replayed) + 1;

// Set it before the engine starts.
inline void (*step_watcher)(Step) = nullptr;

inline void reach(Step step) {
  if (step_watcher != nullptr) [[unlikely]]
    step_watcher(step);
}

}  // namespace tapeline::store
