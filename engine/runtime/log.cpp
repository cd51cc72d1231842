#include "engine/runtime/log.hpp"

namespace tapeline::runtime {

Log::Log(LogRing* ring, store::Position first, const store::Recorder* recorder)
    : ring_(ring), sealed_end_(first), recorder_(recorder) {
  if (ring_ == nullptr) {
    own_slot_ = std::make_unique<LogSlot>();
    slot_ = own_slot_.get();
  }
  try_open();
}

bool Log::try_open() {
  if (is_open()) return true;
  const std::uint64_t next = sealed_.load(std::memory_order_relaxed);
  if (next - freed() == log_slots) return false;
  slot_ = &(*ring_)[next % log_slots];
  // The old rows must be gone before the block takes its new position.
  slot_->commit(0, {});
  std::atomic_signal_fence(std::memory_order_seq_cst);
  entry().start(sealed_end_);
  entry().prefetch_line(0, 0);
  return true;
}

void Log::seal() {
  if (ring_ == nullptr || !is_open() || entry().row_count == 0) return;
  const std::uint64_t number = sealed_.load(std::memory_order_relaxed);
  marks_[number % log_slots] = recorder_->mark();
  sealed_end_ = entry().end();
  slot_ = nullptr;
  sealed_.store(number + 1, std::memory_order_release);
  store::reach(store::Step::block_sealed);
  try_open();
}

}  // namespace tapeline::runtime
