#include "engine/runtime/shard_storage.hpp"

#include <pthread.h>

#include <condition_variable>

#include <spdlog/spdlog.h>

#include "engine/store/columns/block_columns.hpp"
#include "engine/store/rebuild.hpp"
#include "engine/store/recovery.hpp"

namespace tapeline::runtime {

using std::chrono::milliseconds;

ShardStorage::ShardStorage(store::Path folder, const Config& config)
    : store_(std::move(folder), [](const std::string& warning) { spdlog::warn("{}", warning); }),
      keeper_(store_, config.retention, config.rows_per_snapshot,
              {.views = [this](store::ViewsWork work) { with_views(work); },
               .catch_up = [this] { catch_up(); },
               .close_segment =
                   [this] {
                     store_.journal().sync();  // most of it, while appends go on
                     const std::scoped_lock lock(writing_);
                     store_.journal().close_segment();
                   }}),
      sync_interval_(config.sync_interval_ns) {}

bool ShardStorage::recover() {
  store::refuse_newer_files(store_.folder());
  store::Recovered recovered = store::recover(store_, store_.schema().settings);
  views_ = std::move(recovered.views);
  bad_snapshots_ = recovered.bad_snapshots;
  return recovered.is_exact;
}

bool ShardStorage::recover_log(std::span<store::LogBlock* const> blocks, const TickClock& clock) {
  store_.prepare_for_writing();
  const bool follows = store::recover_log(store_, *views_, blocks, clock);
  store_.journal().close_segment();
  return follows;
}

ShardStart ShardStorage::prepare(const views::Settings& settings, LogRing& ring) {
  if (to_bytes(settings) != to_bytes(store_.schema().settings)) {
    const views::Settings missing = store::views_to_build(store_, settings);
    if (!missing.empty() && store_.position() != 0)
      spdlog::info("building the views {} from {}", fmt::join(missing.names(), ", "),
                   store_.folder().string());
    views_ = store::change_views(store_, *views_, settings);
    keeper_.take_snapshot();
  } else if (bad_snapshots_ != 0) {
    // Or the next snapshot would displace the sound one, and each start until then would fall back again.
    store_.commit([&](store::Inventory& inventory) {
      inventory.snapshots.resize(inventory.snapshots.size() - bad_snapshots_);
    });
    keeper_.take_snapshot();
  } else if (store_.journal().has_lost_rows()) {
    keeper_.take_snapshot();  // so that the next start need not cross the gap
  }
  attempt(Job::housekeeping, [&] {
    // With records gone, only another snapshot can stand in for a bad one.
    if (const store::Inventory listed = store_.inventory();
        !listed.has_all_records() && listed.snapshots.size() < 2)
      keeper_.take_snapshot();
    keeper_.remove_expired();
  });

  store::Progress progress = store_.progress();
  recorder_ = std::make_unique<store::Recorder>(store_.schema(), settings, progress.seqs);
  return {std::move(views_), &ring, recorder_.get(), std::move(progress)};
}

void ShardStorage::start(ShardThread& shard, const std::vector<Core>& cores) {
  shard_ = &shard;
  shard.call([&](Shard& running) { log_ = &running.log(); });

  writer_thread_ = repeat("tapeline-write", cores, [this](const std::stop_token&) {
    const std::uint64_t waiting = log_->sealed() - log_->freed();
    if (waiting < store::max_frame_blocks || !has_room_for_results())
      return milliseconds(waiting == 0 ? 2 : 1);
    return milliseconds(attempt(Job::journal, [&] { write_sealed(store::max_frame_blocks); }) ? 0 : 100);
  });
  sync_thread_ = repeat("tapeline-sync", cores, [this](const std::stop_token&) {
    const auto next = std::chrono::steady_clock::now() + sync_interval_;
    sync();
    return next - std::chrono::steady_clock::now();
  });
  keeper_thread_ = repeat("tapeline-keep", cores, [this](const std::stop_token& stop) {
    if (!attempt(Job::housekeeping, [&] { keeper_.work(stop); })) return milliseconds(1'000);
    return keeper_.pause();
  });
}

// The work returns how long to wait before the next time.
std::jthread ShardStorage::repeat(const char* name, std::vector<Core> cores,
                                  std::function<std::chrono::nanoseconds(const std::stop_token&)> work) {
  return std::jthread([name, cores = std::move(cores), work = std::move(work)](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), name);
    run_only_on(cores);
    std::mutex unshared;
    std::unique_lock lock(unshared);
    for (std::condition_variable_any alarm; !stop.stop_requested();)
      alarm.wait_for(lock, stop, work(stop), [] { return false; });
  });
}

void ShardStorage::stop_all_but_writing() {
  keeper_thread_ = {};
  sync_thread_ = {};
  is_stopping_ = true;
}

bool ShardStorage::finish() {
  if (shard_ == nullptr) return true;  // the engine failed to start, so its log is empty
  writer_thread_ = {};
  if (!sync()) return false;
  attempt(Job::housekeeping, [&] {
    keeper_.take_last_snapshot();
    keeper_.remove_expired();
  });
  return true;
}

bool ShardStorage::sync() {
  const bool has_room = has_room_for_results();
  return attempt(Job::journal,
                 [&] {
                   if (has_room) catch_up();
                   store_.journal().sync();
                 }) &&
         has_room;
}

// Or the tables' fault would become one of memory.
bool ShardStorage::has_room_for_results() const { return is_stopping_ || store_.backlog() < 1.5; }

void ShardStorage::with_views(store::ViewsWork work) {
  if (shard_ == nullptr) return work(*views_, store_.position());
  shard_->call([&](Shard& shard) { work(shard.views(), shard.log().end()); });
}

void ShardStorage::catch_up() {
  if (shard_ == nullptr) return;
  // While writes fail, blocks are not sealed half empty.
  if (store_.journal().is_failing()) write_sealed(1);
  shard_->call([](Shard& shard) { shard.log().seal(); });
  write_sealed(1);
}

void ShardStorage::write_sealed(std::size_t least_blocks) {
  const std::uint64_t sealed = log_->sealed();
  const std::scoped_lock lock(writing_);
  for (std::uint64_t first = log_->freed(); first + least_blocks <= sealed; first = log_->freed()) {
    const std::uint64_t end = std::min(sealed, first + store::max_frame_blocks);
    std::vector<const store::LogBlock*> blocks;
    for (std::uint64_t number = first; number < end; ++number) blocks.push_back(&log_->block(number));
    store_.journal().append(blocks);

    store::Results results;
    recorder_->reserve(log_->results_until(end - 1), results);
    std::vector<store::ShardStore::Span> spans;
    for (const store::LogBlock* block : blocks) {
      recorder_->take(log_->results_until(first + spans.size()), *block, results);
      spans.push_back({block, block->rows()});
    }
    store_.add(spans, std::move(results));
    log_->free_before(end);
  }
}

bool ShardStorage::attempt(Job job, absl::FunctionRef<void()> work) {
  std::string trouble;
  try {
    work();
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  const std::scoped_lock lock(trouble_mutex_);
  std::string& known = troubles_.at(static_cast<std::size_t>(job));
  if (known.empty() && !trouble.empty())
    spdlog::error("{}; trying again, and the feeds may have to wait", trouble);
  if (!known.empty() && trouble.empty()) spdlog::info("{} can be written again", store_.folder().string());
  known = trouble;
  return trouble.empty();
}

store::ShardAccess ShardStorage::access() {
  // If the journal cannot be written, readers still get what it has.
  return {&store_, [this](store::ViewsWork work) { with_views(work); },
          [this] {
            if (has_room_for_results()) attempt(Job::journal, [&] { catch_up(); });
          }};
}

void ShardStorage::report(ipc::ShardStatus& status) {
  const store::Position synced = store_.journal().synced_end();
  with_views([&](views::Views&, store::Position end) { status.unsynced_rows = end - synced; });
  status.stored_bytes = store_.bytes();
  const std::scoped_lock lock(trouble_mutex_);
  const std::string_view trouble = troubles_[0].empty() ? troubles_[1] : troubles_[0];
  // The cause comes last, after a path of any length.
  status.storage_trouble = trouble.substr(trouble.size() - std::min<std::size_t>(trouble.size(), UINT8_MAX));
}

}  // namespace tapeline::runtime
