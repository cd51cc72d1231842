#include "engine/runtime/feeds.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

namespace tapeline::runtime {

namespace {

// Any shard may have seen it, or none yet.
std::optional<FeedId> find_session(const std::vector<store::Ledger>& ledgers, std::uint64_t session) {
  for (const store::Ledger& ledger : ledgers) {
    for (std::uint32_t number = 0; number < ledger.feeds.size(); ++number) {
      if (ledger.feeds[number].session.id == session)
        return FeedId{number, Name(ledger.feeds[number].name), session};
    }
  }
  return std::nullopt;
}

}  // namespace

Feeds::Feeds(Options options, std::deque<ShardThread>& shards, const std::vector<store::Ledger>& ledgers,
             std::vector<LeftFeed> left)
    : options_(std::move(options)), shards_(&shards) {
  remember(ledgers);
  for (const LeftFeed& feed : left) {
    if (const auto known = find_session(ledgers, feed.session)) std::erase(spare_numbers_, known->number);
  }
  for (LeftFeed& feed : left) adopt(std::move(feed), ledgers);
}

Feeds::~Feeds() {
  for (Member& member : members_) {
    const bool is_in_use =
        member.segment.is_held_by_another() || std::ranges::any_of(member.intakes, &Intake::has_news);
    if (options_.stored_epoch == 0 || !is_in_use) member.segment.remove();
  }
}

void Feeds::remember(const std::vector<store::Ledger>& ledgers) {
  for (const store::Ledger& ledger : ledgers) {
    for (std::uint32_t number = 0; number < ledger.feeds.size(); ++number) {
      const store::FeedAccount& feed = ledger.feeds[number];
      if (feed.session.id == 0) continue;  // this shard has not seen the number
      if (!feed.name.empty()) numbers_[feed.name] = number;
      if (feed.name.empty() && std::ranges::count(spare_numbers_, number) == 0)
        spare_numbers_.push_back(number);
      next_number_ = std::max(next_number_, number + 1);
      last_session_ = std::max(last_session_, feed.session.id);
      retired_[feed.name].name = feed.name;
      (retired_[feed.name].counts += feed.earlier_counts) += feed.session.counts;
    }
  }
}

void Feeds::adopt(LeftFeed left, const std::vector<store::Ledger>& ledgers) {
  ipc::FeedHeader& header = ipc::FeedLayout::header(left.segment.data());
  auto feed = find_session(ledgers, left.session);
  if (!feed) {
    const Name written = header.feed;  // where the producer could have changed it
    const std::string name(written.size() <= max_name_bytes && ipc::is_plain_name(written) ? written.view()
                                                                                           : "");
    feed = {number_for(name), Name(name), left.session};
  }
  last_session_ = std::max(last_session_, left.session);
  header.run = options_.run;
  members_.push_back(
      {feed->name.str(), std::move(left.segment_name), std::move(left.segment), {}, /*confirmed=*/true});
  attach(members_.back(), *feed, ledgers);
}

std::optional<std::string> Feeds::join(const std::string& name) {
  ipc::check_feed_name(name);
  // A restarted feed handler may be back before its last records have been read. Those must come first.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  while (true) {
    retire_departed();
    {
      const std::scoped_lock lock(mutex_);
      const auto holder = name.empty() ? members_.end() : std::ranges::find(members_, name, &Member::name);
      if (holder == members_.end()) return add(name);
      if (std::chrono::steady_clock::now() > deadline) {
        if (holder->departed) return std::nullopt;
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
  if (next_number_ == views::max_feeds && !numbers_.contains(name) &&
      (!name.empty() || spare_numbers_.empty()))
    throw Error(fmt::format("the engine has its limit of {} feed names", views::max_feeds));
  last_session_ = std::max(last_session_ + 1, options_.run);
  std::string segment_name = ipc::feed_segment_prefix(options_.engine) + std::to_string(last_session_);
  auto segment = ipc::Segment::create(segment_name, ipc::FeedLayout::bytes(shards_->size()), options_.access);
  if (!segment) throw Error(ipc::shared_path(segment_name) + " is in use by another engine");
  ipc::FeedHeader& header = ipc::FeedLayout::header(segment->data());
  header.run = options_.run;
  header.stored_epoch = options_.stored_epoch;
  header.feed = name;
  header.signature.sign();

  attach(members_.emplace_back(Member{name, segment_name, std::move(*segment)}),
         {number_for(name), Name(name), last_session_}, {});
  return segment_name;
}

void Feeds::attach(Member& member, const FeedId& feed, const std::vector<store::Ledger>& ledgers) {
  const auto shard_count = static_cast<std::uint32_t>(shards_->size());
  const auto lanes = ipc::FeedLayout::parts(member.segment.data(), shard_count);
  const store::FeedSession none;
  for (std::uint32_t index = 0; index < shard_count; ++index) {
    const bool is_known = index < ledgers.size() && feed.number < ledgers[index].feeds.size();
    Intake& intake = member.intakes.emplace_back(lanes[index], feed, ShardId{index, shard_count},
                                                 is_known ? ledgers[index].feeds[feed.number].session : none);
    (*shards_)[index].call([&](Shard& shard) { shard.attach(intake); });
  }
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
