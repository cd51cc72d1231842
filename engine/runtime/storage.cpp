#include "engine/runtime/storage.hpp"

#include <cstdlib>
#include <future>

#include <spdlog/spdlog.h>

#include "engine/runtime/left_feeds.hpp"

namespace tapeline::runtime {
namespace {

// Side by side. Returns whether each returned true.
bool for_each_shard(std::size_t count, absl::FunctionRef<bool(std::uint32_t)> work) {
  std::vector<std::future<bool>> results;
  for (std::uint32_t shard = 0; shard < count; ++shard)
    results.push_back(std::async(std::launch::async, work, shard));
  bool all = true;
  for (auto& result : results) all = result.get() && all;
  return all;
}

store::Description open_description(const store::Path& directory, const Storage::Options& options) {
  auto description = store::read_description(directory);
  if (!description) {
    description = {
        options.shard_count, {{options.run, std::vector<store::Seqs>(options.shard_count)}}, options.engine};
    store::write_description(directory, *description);
  }
  if (description->shard_count != options.shard_count) {
    throw UsageError(
        fmt::format("{} was made for {} shard(s), not {}; give as many --cores, or another --data",
                    directory.string(), description->shard_count, options.shard_count));
  }
  return std::move(*description);
}

}  // namespace

Storage::Storage(const Options& options, const Config& config, const TickClock& clock)
    : directory_(std::filesystem::weakly_canonical(std::filesystem::absolute(options.directory))),
      lock_(store::lock_directory(directory_)),
      description_(open_description(directory_, options)) {
  for (std::uint32_t shard = 0; shard < options.shard_count; ++shard)
    shards_.emplace_back(store::shard_folder(directory_, shard), config);
  if (!recover(clock)) start_epoch(options.run);

  // The journals have all that the old log held, so it may go. No row enters the new one until it is named.
  description_.log.clear();
  store::write_description(directory_, description_);
  if (log_) log_->remove();
  log_.reset();
  log_ = LogSegment::create(options.engine, options.run, directory_, options.shard_count);
  try {
    starts_.resize(options.shard_count);
    for_each_shard(shards_.size(), [&](std::uint32_t shard) {
      starts_[shard] = shards_[shard].prepare(config.views, log_->ring(shard));
      return true;
    });
  } catch (...) {
    log_->remove();
    throw;
  }
  if (description_.engine != options.engine)
    rename_left_feeds(description_.engine, options.engine, description_.epochs.back().id);
  description_.engine = options.engine;
  description_.log = log_->name();
  store::write_description(directory_, description_);
}

// Returns false if records that had been applied may be lost.
bool Storage::recover(const TickClock& clock) {
  if (!description_.log.empty())
    log_ = LogSegment::open_left(description_.log, directory_, description_.shard_count);
  const bool journals_are_whole =
      for_each_shard(shards_.size(), [&](std::uint32_t shard) { return shards_[shard].recover(); });
  const bool logs_follow = for_each_shard(shards_.size(), [&](std::uint32_t shard) {
    const LogSegment::Left left = log_ ? log_->left_by(shard) : LogSegment::Left{};
    if (!shards_[shard].recover_log(left.blocks, clock)) return false;
    release_logged_slots(shard, left.last_read);
    return true;
  });
  return journals_are_whole && logs_follow && (log_ || description_.log.empty());
}

// The engine may have been killed between committing a batch and releasing its slots.
void Storage::release_logged_slots(std::uint32_t shard, RingPlace place) const {
  const store::Ledger ledger = shards_[shard].store().progress().ledger;
  if (place.feed >= ledger.feeds.size()) return;
  const auto segment = ipc::Segment::open(
      ipc::feed_segment_prefix(description_.engine) + std::to_string(ledger.feeds[place.feed].session.id),
      ipc::Segment::Mode::read_write);
  if (!segment || segment->size() != ipc::FeedLayout::bytes(shards_.size())) return;
  auto& released = ipc::FeedLayout::parts(segment->data(), shards_.size())[shard].ring.released;
  const std::uint32_t ahead = place.cursor - static_cast<std::uint32_t>(released.load());
  if (ahead <= ipc::InputRing::capacity) released += ahead;
}

void Storage::start_epoch(std::uint64_t run) {
  store::Epoch epoch{std::max(run, description_.epochs.back().id + 1)};
  for (const ShardStorage& shard : shards_) epoch.inherited.push_back(shard.store().seqs());
  description_.epochs.push_back(epoch);
  spdlog::warn("the last records before the crash may be lost, so this is the new epoch {}", epoch.id);
}

bool Storage::finish() {
  if (!for_each_shard(shards_.size(), [&](std::uint32_t shard) { return shards_[shard].finish(); })) {
    spdlog::error("the last records are only in {}, where the next engine will find them",
                  ipc::shared_path(log_->name()));
    return false;
  }
  try {
    description_.log.clear();
    store::write_description(directory_, description_);
    log_->remove();
  } catch (const Error& error) {
    spdlog::warn("{}", error.what());  // the next engine takes this for a kill, which loses nothing
    if (std::error_code unknown; !std::filesystem::exists(directory_, unknown) && !unknown) log_->remove();
  }
  return true;
}

}  // namespace tapeline::runtime
