#include "engine/runtime/shard_thread.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <chrono>
#include <exception>

#include "ipc/idler.hpp"

namespace tapeline::runtime {

ShardThread::ShardThread(ShardStart start, const Config& config, ipc::ShardOutput& output, double ns_per_tick,
                         Core core, Idle idle)
    : shard_(std::move(start), config, output, ns_per_tick), core_(core) {
  thread_ = std::jthread([=, this](const std::stop_token& stop) {
    run(stop, idle, to_ticks(100 * microsecond_ns, ns_per_tick));
  });
  std::exception_ptr failure;
  call([&](Shard&) {
    try {
      run_only_on({&core, 1});
    } catch (...) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void ShardThread::call(absl::FunctionRef<void(Shard&)> work) {
  if (!thread_.joinable()) return work(shard_);
  Task task{work};
  if (!tasks_.enqueue(&task)) throw std::bad_alloc();
  // The caller polls, because waking it would be a system call on the shard's thread.
  while (!task.done.load(std::memory_order_acquire))
    std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void ShardThread::stop() {
  thread_.request_stop();
  if (thread_.joinable()) thread_.join();
}

void ShardThread::run(const std::stop_token& stop, Idle idle, std::uint64_t chore_period_ticks) {
  pthread_setname_np(pthread_self(), "tapeline-shard");
  prctl(PR_SET_TIMERSLACK, 1UL);  // or each nap would be 50 us longer

  ipc::Idler idler(idle);
  for (std::uint64_t next_chores_ticks = 0;;) {
    if (shard_.work()) {
      idler.reset();
    } else {
      idler.rest();
    }
    const std::uint64_t now_ticks = ticks_now();
    if (now_ticks < next_chores_ticks) continue;
    next_chores_ticks = now_ticks + chore_period_ticks;

    if (stop.stop_requested()) break;
    shard_.do_chores();
    if (Task* task = nullptr; tasks_.try_dequeue(task)) {
      task->work(shard_);
      task->done.store(true, std::memory_order_release);
    }
  }
  shard_.drain();
}

}  // namespace tapeline::runtime
