// Holds a client to one call at a time, and to the process that opened it. A call that breaks the rule is
// refused before it has touched anything.
//
// A locked instruction on each call would wait for the last record to reach the engine's core. So a thread
// that makes many calls in a row is favoured: it only sets a flag of its own, with plain stores. Any other
// thread first ends the favour, has the kernel put a barrier into every running thread, and reads that flag.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "ipc/in_forked_child.hpp"

namespace tapeline::ipc {

class SoleUse {
  struct Seat {
    const void* thread = nullptr;
    std::atomic<bool> is_taken = false;
  };

 public:
  // Lasts for one call.
  class [[nodiscard]] Turn {
   public:
    // Throws UsageError.
    explicit Turn(SoleUse& use) : seat_(use.enter()) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    // Release, paired with enter_unfavoured: the next thread sees all that this call did.
    ~Turn() { seat_.is_taken.store(false, std::memory_order_release); }

   private:
    Seat& seat_;
  };

  // Messages name the client by this word, which must outlive it.
  explicit SoleUse(std::string_view client);

  // Whether this is a forked child's copy.
  bool is_inherited() const { return is_inherited_; }
  // Of such a copy: whether a call was under way in the parent.
  bool was_forked_in_a_call() const { return last_seat_->is_taken; }

 private:
  static const void* this_thread() { return __builtin_thread_pointer(); }

  Seat& enter() {
    Seat& seat = *favoured_.load(std::memory_order_acquire);
    if (seat.thread == this_thread() && !seat.is_taken.load(std::memory_order_relaxed)) [[likely]] {
      seat.is_taken.store(true, std::memory_order_relaxed);
      // With the other thread's barrier: either it sees the seat taken, or this one sees the favour ended.
      std::atomic_signal_fence(std::memory_order_seq_cst);
      if (favoured_.load(std::memory_order_relaxed) == &seat) [[likely]]
        return seat;
      seat.is_taken.store(false, std::memory_order_release);  // as at the end of a Turn
    }
    return enter_unfavoured();
  }

  [[gnu::cold]] Seat& enter_unfavoured();
  Seat& choose_seat();

  Seat common_;  // of no thread
  std::atomic<Seat*> favoured_ = &common_;

  std::atomic_flag is_entering_;  // guards the next four
  Seat* last_seat_ = &common_;
  const void* last_thread_ = nullptr;
  std::uint32_t calls_in_a_row_ = 0;
  std::map<const void*, Seat> seats_;

  std::string_view client_;
  bool has_barriers_;  // a sandbox may forbid them, and then no thread is favoured
  bool is_inherited_ = false;
  InForkedChild on_fork_;
};

[[noreturn]] void throw_in_use(std::string_view client);
[[noreturn]] void throw_moved_from();

// A client's implementation, for the length of one expression: InUse(impl_)->flush().
template <class Impl>
class InUse {
 public:
  explicit InUse(const std::unique_ptr<Impl>& impl) : impl_(impl.get()), turn_(present().sole_use) {}

  Impl* operator->() const { return impl_; }

 private:
  Impl& present() const {
    if (impl_ == nullptr) [[unlikely]]
      throw_moved_from();
    return *impl_;
  }

  Impl* impl_;
  SoleUse::Turn turn_;
};

}  // namespace tapeline::ipc
