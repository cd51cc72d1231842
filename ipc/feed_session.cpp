#include "ipc/feed_session.hpp"

#include <algorithm>

#include "ipc/control.hpp"
#include "ipc/input_messages.hpp"

namespace tapeline::ipc {

std::optional<FeedSession> FeedSession::join(EngineLink engine, const std::string& feed) {
  auto connection = Connection::to_engine(engine.name());
  if (!connection) return std::nullopt;
  const auto answer = connection->ask(PacketKind::join, feed);
  if (!answer) return std::nullopt;

  auto segment = Segment::open(answer->at(0), Segment::Mode::read_write);
  if (!segment) return std::nullopt;
  // Held first, so that an engine which takes it over does not think its producer gone.
  segment->hold();
  if (engine.has_ended()) return std::nullopt;  // the segment may be its successor's
  if (segment->size() != FeedLayout::bytes(engine.shards().size()) ||
      !FeedLayout::header(segment->data()).signature.is_signed()) {
    throw Error(shared_path(answer->at(0)) + " is damaged");
  }
  return FeedSession(std::move(engine), std::move(*segment));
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

bool FeedSession::follow(EngineLink& successor) {
  if (FeedLayout::header(segment_.data()).run != successor.header().run) return false;
  engine_ = std::move(successor);
  return true;
}

std::deque<UnreadMessage> FeedSession::take_unread_records() {
  std::deque<UnreadMessage> unread;
  for (FeedLane& lane : lanes_) {
    InputReader reader(lane.ring);
    reader.read([&](InputHeader header, const char* body) {
      const auto kind = static_cast<InputKind>(header.kind);
      if (kind != InputKind::asset && kind != InputKind::source && !has_position(header))
        unread.push_back({header, {body, header.size}});
      return true;
    });
    reader.release();
  }
  remove_rings();
  return unread;
}

void FeedSession::remove_rings() {
  if (all_released() || !engine_.header().has_storage) segment_.remove();
}

}  // namespace tapeline::ipc
