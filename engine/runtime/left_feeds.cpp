#include "engine/runtime/left_feeds.hpp"

#include <charconv>

#include <spdlog/spdlog.h>

#include "ipc/layout.hpp"

namespace tapeline::runtime {
namespace {

std::size_t lanes_in(const ipc::Segment& segment) {
  const std::size_t lanes = segment.size() / sizeof(ipc::FeedLane);
  const ipc::Signature& signature = ipc::FeedLayout::header(segment.data()).signature;
  const bool is_sound = segment.size() == ipc::FeedLayout::bytes(lanes) && signature.is_signed() &&
                        signature.version == ipc::layout_version;
  return is_sound ? lanes : 0;
}

bool has_unread_records(const ipc::Segment& segment) {
  return std::ranges::any_of(
      ipc::FeedLayout::parts(segment.data(), lanes_in(segment)),
      [](ipc::FeedLane& lane) { return !lane.set_aside && ipc::InputReader(lane.ring).has_news(); });
}

std::optional<ipc::Segment> open_if_allowed(const std::string& name) {
  try {
    return ipc::Segment::open(name, ipc::Segment::Mode::read_write);
  } catch (const Error&) {
    return std::nullopt;  // it is another user's, so no engine of this one's made it
  }
}

// 0 if it has none, or is not sound.
std::uint64_t epoch_of(const std::optional<ipc::Segment>& segment) {
  return segment && segment->is_own() && lanes_in(*segment) != 0
             ? ipc::FeedLayout::header(segment->data()).stored_epoch
             : 0;
}

}  // namespace

std::vector<LeftFeed> take_left_feeds(const std::string& engine, const std::vector<store::Epoch>& epochs) {
  const std::string prefix = ipc::feed_segment_prefix(engine);
  std::vector<LeftFeed> feeds;
  for (const std::string& name : ipc::segments_named(prefix)) {
    auto segment = open_if_allowed(name);
    const std::uint64_t epoch = epoch_of(segment);
    const auto known = std::ranges::find(epochs, epoch, &store::Epoch::id);
    if (known != epochs.end() && &*known == &epochs.back() && lanes_in(*segment) == known->inherited.size()) {
      std::uint64_t session = 0;
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), session);
      feeds.push_back({name, std::move(*segment), session});
    } else if (epoch != 0 && known == epochs.end() && has_unread_records(*segment)) {
      if (!segment->is_held_by_another())
        spdlog::warn("{} holds records for an engine with another data directory", ipc::shared_path(name));
    } else {
      std::error_code ignored;
      std::filesystem::remove(ipc::shared_path(name), ignored);
    }
  }
  std::ranges::sort(feeds, {}, &LeftFeed::session);
  return feeds;
}

void rename_left_feeds(const std::string& former_engine, const std::string& engine, std::uint64_t epoch) {
  const std::string prefix = ipc::feed_segment_prefix(former_engine);
  for (const std::string& name : ipc::segments_named(prefix)) {
    const auto segment = open_if_allowed(name);
    if (epoch_of(segment) != epoch || segment->is_held_by_another()) continue;
    std::filesystem::rename(ipc::shared_path(name),
                            ipc::shared_path(ipc::feed_segment_prefix(engine) + name.substr(prefix.size())));
  }
}

}  // namespace tapeline::runtime
