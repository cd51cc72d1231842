#include "ipc/feed_session.hpp"

#include <algorithm>

#include "ipc/control.hpp"
#include "ipc/input_messages.hpp"

namespace tapeline::ipc {

std::optional<FeedSession> FeedSession::join(const std::string& engine, const std::string& feed) {
  auto link = EngineLink::open(engine);
  if (!link) return std::nullopt;
  auto connection = Connection::to_engine(engine);
  if (!connection) return std::nullopt;
  const auto answer = connection->ask(PacketKind::join, feed);
  if (!answer) return std::nullopt;

  auto segment = Segment::open(answer->at(0), Segment::Mode::read_write);
  // If the engine was replaced meanwhile, the segment may be the new one's.
  if (!segment || link->has_ended()) return std::nullopt;
  if (segment->size() != FeedLayout::bytes(link->shards().size()) ||
      !FeedLayout::header(segment->data()).signature.is_signed()) {
    throw Error(shared_path(answer->at(0)) + " is damaged");
  }
  segment->hold();
  return FeedSession(std::move(*link), std::move(*segment));
}

FeedSession::FeedSession(EngineLink engine, Segment segment)
    : engine_(std::move(engine)),
      segment_(std::move(segment)),
      lanes_(FeedLayout::parts(segment_.data(), engine_.shards().size())) {
  for (FeedLane& lane : lanes_) rings_.emplace_back(lane.ring);
}

bool FeedSession::all_released() const { return std::ranges::all_of(rings_, &InputWriter::all_released); }

bool FeedSession::is_set_aside() const {
  return std::ranges::any_of(lanes_, [](const FeedLane& lane) { return lane.set_aside.load(); });
}

Counts FeedSession::counts() const {
  Counts counts;
  for (const FeedLane& lane : lanes_) counts += lane.counts.load();
  return counts;
}

std::deque<UnreadMessage> FeedSession::unread_records() const {
  std::deque<UnreadMessage> unread;
  for (FeedLane& lane : lanes_) {
    InputReader(lane.ring).read([&](InputHeader header, const char* body) {
      if (static_cast<InputKind>(header.kind) != InputKind::asset)
        unread.push_back({header, {body, header.size}});
      return true;
    });
  }
  return unread;
}

}  // namespace tapeline::ipc
