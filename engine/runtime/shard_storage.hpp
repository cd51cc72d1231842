// The threads that store one shard's work: one writes the journal, one syncs it, and one keeps house.
// When they cannot, the log fills and the feeds wait; they try again until they can.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <thread>

#include "engine/runtime/shard_thread.hpp"
#include "engine/store/keeper.hpp"
#include "engine/store/query/query.hpp"
#include "ipc/status.hpp"

namespace tapeline::runtime {

class ShardStorage {
 public:
  // It changes no file.
  ShardStorage(store::Path folder, const Config& config);

  // Before start(): first this, then what the killed engine's log adds, then prepare().
  // Returns false if records that had been applied are lost.
  bool recover();
  bool recover_log(std::span<store::LogBlock* const> blocks, const TickClock& clock);
  ShardStart prepare(const views::Settings& settings, LogRing& ring);

  void start(ShardThread& shard, const std::vector<Core>& cores);
  // Before the shard's thread stops, and after. The second returns whether all is on disk.
  void stop_all_but_writing();
  bool finish();

  // For any thread. Returns whether all that the shard had read is on disk.
  bool sync();
  store::ShardAccess access();
  void report(ipc::ShardStatus& status);

  const store::ShardStore& store() const { return store_; }

 private:
  enum class Job : std::uint8_t { journal, housekeeping };

  void with_views(store::ViewsWork work);
  void catch_up();
  void write_sealed(std::size_t least_blocks);
  bool has_room_for_results() const;
  bool attempt(Job job, absl::FunctionRef<void()> work);
  static std::jthread repeat(const char* name, std::vector<Core> cores,
                             std::function<std::chrono::nanoseconds(const std::stop_token&)> work);

  store::ShardStore store_;
  store::Keeper keeper_;
  std::chrono::nanoseconds sync_interval_;
  std::unique_ptr<views::Views> views_;  // until the shard has them
  std::size_t bad_snapshots_ = 0;
  std::unique_ptr<store::Recorder> recorder_;
  ShardThread* shard_ = nullptr;
  Log* log_ = nullptr;
  std::mutex writing_;
  std::atomic<bool> is_stopping_ = false;

  std::mutex trouble_mutex_;
  std::array<std::string, 2> troubles_;  // by job

  std::jthread writer_thread_;
  std::jthread sync_thread_;
  std::jthread keeper_thread_;
};

}  // namespace tapeline::runtime
