// The pinned thread that runs a shard, and the one way for other threads to reach that shard.
#pragma once

#include <concurrentqueue.h>

#include <atomic>
#include <thread>

#include <absl/functional/function_ref.h>

#include <tapeline/options.hpp>

#include "engine/runtime/cores.hpp"
#include "engine/runtime/shard.hpp"

namespace tapeline::runtime {

class ShardThread {
 public:
  ShardThread(ShardStart start, const Config& config, ipc::ShardOutput& output, double ns_per_tick, Core core,
              Idle idle);

  // Runs `work` on the shard's thread, between two batches, and waits for it. Keep it short.
  void call(absl::FunctionRef<void(Shard&)> work);

  // Drains the rings and ends the thread. No call() may be in progress; later ones run on the caller's
  // thread.
  void stop();

  Core core() const { return core_; }

 private:
  struct Task {
    absl::FunctionRef<void(Shard&)> work;
    std::atomic<bool> done{false};
  };

  void run(const std::stop_token& stop, Idle idle, std::uint64_t chore_period_ticks);

  Shard shard_;
  Core core_;
  moodycamel::ConcurrentQueue<Task*> tasks_;
  std::jthread thread_;
};

}  // namespace tapeline::runtime
