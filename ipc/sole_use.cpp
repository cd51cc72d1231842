#include "ipc/sole_use.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <string>
#include <utility>

#include <linux/membarrier.h>

#include <tapeline/error.hpp>

namespace tapeline::ipc {
namespace {

// Enough to make up for the barrier, which takes a microsecond or two.
constexpr std::uint32_t calls_to_be_favoured = 64;

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

}  // namespace

// The first registration may take milliseconds. A static would be locked meanwhile, and for ever in a child
// forked then.
SoleUse::SoleUse(std::string_view client)
    : client_(client), has_barriers_(membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)), on_fork_([this] {
        is_inherited_ = true;
        favoured_ = &common_;
      }) {}

SoleUse::Seat& SoleUse::enter_unfavoured() {
  if (is_inherited_) {
    throw UsageError(
        "this " + std::string(client_) +
        " was opened before a fork and belongs to the parent process; open another in the child");
  }
  if (is_entering_.test_and_set(std::memory_order_acquire)) throw_in_use(client_);
  const auto let_others_enter = [](std::atomic_flag* flag) { flag->clear(std::memory_order_release); };
  const std::unique_ptr<std::atomic_flag, decltype(let_others_enter)> entering(&is_entering_);

  if (favoured_.load(std::memory_order_relaxed) != &common_) {
    favoured_ = &common_;
    membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  }
  if (last_seat_->is_taken.load(std::memory_order_acquire)) throw_in_use(client_);
  last_seat_ = &choose_seat();
  last_seat_->is_taken.store(true, std::memory_order_relaxed);
  favoured_.store(last_seat_, std::memory_order_release);
  return *last_seat_;
}

SoleUse::Seat& SoleUse::choose_seat() {
  calls_in_a_row_ = std::exchange(last_thread_, this_thread()) == this_thread() ? calls_in_a_row_ + 1 : 1;
  if (calls_in_a_row_ < calls_to_be_favoured || !has_barriers_) return common_;
  const auto [entry, is_new] = seats_.try_emplace(this_thread());
  if (is_new) entry->second.thread = this_thread();
  return entry->second;
}

void throw_in_use(std::string_view client) {
  throw UsageError("this " + std::string(client) +
                   " is in the middle of another call; give each thread its own, or take turns under a lock");
}

void throw_moved_from() { throw UsageError("this Producer or Subscriber has been moved from"); }

}  // namespace tapeline::ipc
