#include "engine/runtime/feeds.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include <fmt/core.h>

namespace tapeline::runtime {

Feeds::Feeds(const std::string& engine, ipc::Access access, std::deque<ShardThread>& shards)
    : segment_prefix_(ipc::feed_segment_prefix(engine)), access_(access), shards_(&shards) {
  // What a killed engine left. Producers that still map one carry their unread records over themselves.
  for (const auto& file : std::filesystem::directory_iterator(ipc::shared_path(""))) {
    std::error_code ignored;
    if (file.path().filename().string().starts_with(segment_prefix_)) std::filesystem::remove(file, ignored);
  }
}

Feeds::~Feeds() {
  for (Member& member : members_) member.segment.remove();
}

std::string Feeds::join(const std::string& name) {
  ipc::check_feed_name(name);
  // A restarted feed handler may be back before its last records have been read. Those must come first.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  while (true) {
    retire_departed();
    {
      const std::scoped_lock lock(mutex_);
      const auto holder = name.empty() ? members_.end() : std::ranges::find(members_, name, &Member::name);
      if (holder == members_.end()) return add(name);
      if (!holder->departed && std::chrono::steady_clock::now() > deadline) {
        throw Error(
            fmt::format("feed '{}' is already open in another producer; each needs its own name", name));
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

std::string Feeds::add(const std::string& name) {
  if (members_.size() == max_producers)
    throw Error(fmt::format("the engine has its limit of {} producers", max_producers));
  const auto shard_count = static_cast<std::uint32_t>(shards_->size());
  std::string segment_name = segment_prefix_ + std::to_string(++joins_);
  auto segment = ipc::Segment::create(segment_name, ipc::FeedLayout::bytes(shard_count), access_);
  if (!segment) throw Error(ipc::shared_path(segment_name) + " is in use by another engine");
  ipc::FeedLayout::header(segment->data()).signature.sign();

  Member& member = members_.emplace_back(Member{name, segment_name, std::move(*segment)});
  const std::uint32_t number = number_for(name);
  const auto lanes = ipc::FeedLayout::parts(member.segment.data(), shard_count);
  for (std::uint32_t index = 0; index < shard_count; ++index) {
    Intake& intake = member.intakes.emplace_back(lanes[index], number, ShardId{index, shard_count});
    (*shards_)[index].call([&](Shard& shard) { shard.attach(intake, name); });
  }
  return segment_name;
}

std::uint32_t Feeds::number_for(const std::string& name) {
  if (!name.empty()) {
    const auto [entry, is_new] = numbers_.try_emplace(name, next_number_);
    next_number_ += is_new ? 1 : 0;
    return entry->second;
  }
  if (spare_numbers_.empty()) return next_number_++;
  const std::uint32_t number = spare_numbers_.back();
  spare_numbers_.pop_back();
  return number;
}

void Feeds::confirm(const std::string& segment_name) {
  const std::scoped_lock lock(mutex_);
  std::ranges::find(members_, segment_name, &Member::segment_name)->confirmed = true;
}

void Feeds::retire_departed() {
  const std::scoped_lock lock(mutex_);
  for (auto member = members_.begin(); member != members_.end();) {
    member = try_retire(*member) ? members_.erase(member) : std::next(member);
  }
}

bool Feeds::try_retire(Member& member) {
  member.departed = member.departed || (member.confirmed && !member.segment.is_held_by_another());
  if (!member.departed) return false;
  bool detached = true;
  for (std::size_t index = 0; detached && index < shards_->size(); ++index) {
    (*shards_)[index].call([&](Shard& shard) { detached = shard.try_detach(member.intakes[index]); });
  }
  if (!detached) return false;
  add_counts(member, retired_[member.name]);
  if (member.name.empty()) spare_numbers_.push_back(member.intakes.front().feed());
  member.segment.remove();
  return true;
}

void Feeds::add_counts(const Member& member, ipc::FeedStatus& status) {
  status.name = member.name;
  for (const Intake& intake : member.intakes) {
    status.counts += intake.counts();
    status.rings_set_aside += intake.is_set_aside() ? 1 : 0;
  }
}

std::vector<ipc::FeedStatus> Feeds::status() const {
  const std::scoped_lock lock(mutex_);
  auto by_name = retired_;
  for (const Member& member : members_) {
    add_counts(member, by_name[member.name]);
    by_name[member.name].producers += member.segment.is_held_by_another() ? 1 : 0;
  }
  std::vector<ipc::FeedStatus> feeds;
  feeds.reserve(by_name.size());
  for (const auto& [name, feed] : by_name) feeds.push_back(feed);
  return feeds;
}

}  // namespace tapeline::runtime
