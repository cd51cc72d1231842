#include "engine/store/keeper.hpp"

#include <utility>

#include "ipc/clock.hpp"

namespace tapeline::store {

void Keeper::work(const std::stop_token& stop) {
  if (!std::filesystem::exists(store_->folder()))
    throw Error(store_->folder().string() + " has been removed or moved");
  if (store_->backlog() >= 1) {
    store_->commit();
    last_full_table_ = Clock::now();
  }

  const auto now = Clock::now();
  const std::uint64_t cost = cost_of_replay();
  if (now >= no_snapshot_before_ &&
      (cost >= rows_per_snapshot_ || (cost != 0 && now - last_snapshot_ >= std::chrono::hours(24)))) {
    no_snapshot_before_ = now + std::chrono::seconds(30);  // if it fails, expiry gets its turn to make room
    take_snapshot(stop);
    // In a flood, snapshots get a bounded share of the time.
    no_snapshot_before_ = Clock::now() + 3 * (Clock::now() - now);
  } else if (std::exchange(may_compact_, false)) {
    compact_journal(*store_, stop);
  } else if (now >= no_expiry_before_) {
    no_expiry_before_ = now + std::chrono::seconds(2);
    remove_expired(stop);
    no_expiry_before_ += 100 * (Clock::now() - now);
  }
}

// In a flood of results, the feeds would wait for most of a long pause.
std::chrono::milliseconds Keeper::pause() const {
  return std::chrono::milliseconds(Clock::now() - last_full_table_ < std::chrono::milliseconds(200) ? 2 : 50);
}

std::uint64_t Keeper::cost_of_replay() const {
  constexpr std::uint64_t rows_per_entry = 40;
  const Position from = store_->snapshot_end();
  std::uint64_t cost = 0;
  for (const Segment& segment : store_->journal().segments(from)) {
    cost += segment.extent.end - std::max(from, segment.extent.first) + rows_per_entry * segment.entries;
  }
  return cost;
}

void Keeper::take_snapshot(const std::stop_token& stop) {
  constexpr std::size_t snapshots_kept = 2;
  // Recovery then has the newest segments alone to read, and older ones can go whole.
  engine_.catch_up();
  engine_.close_segment();
  const std::uint64_t number = store_->inventory().last_file_number + 1;
  const auto snapshot = snapshots_.write(store_->folder(), number, engine_.views, stop);
  if (!snapshot) return;
  engine_.catch_up();
  store_->commit([&](Inventory& inventory) {
    inventory.last_file_number = std::max(inventory.last_file_number, number);
    if (inventory.snapshots.size() == snapshots_kept) inventory.snapshots.erase(inventory.snapshots.begin());
    inventory.snapshots.push_back(*snapshot);
  });
  last_snapshot_ = Clock::now();
  may_compact_ = true;
}

void Keeper::take_last_snapshot() {
  engine_.catch_up();
  const Inventory inventory = store_->inventory();
  if (inventory.snapshots.empty() || inventory.snapshots.back().first != store_->position()) take_snapshot();
}

void Keeper::remove_expired(const std::stop_token& stop) {
  const Expiry expiry(retention_, wall_clock_ns());
  if (retention_.keeps_all() || !expiry.is_due(*store_)) return;
  // Twice at most, since the older snapshot must be able to stand in for the newer.
  for (int taken = 0; taken < 2 && expiry.needs_snapshot(*store_); ++taken) take_snapshot(stop);
  expiry.apply(*store_);
}

}  // namespace tapeline::store
