#include "ipc/status.hpp"

#include "ipc/bytes.hpp"
#include "ipc/control.hpp"
#include "ipc/engine_link.hpp"

namespace tapeline::ipc {
namespace {

template <class Value>
Value from_packet(const std::string& packet) {
  if (packet.size() != sizeof(Value)) throw Error("the engine's status has an unexpected form");
  return ByteReader(packet.data()).take<Value>();
}

}  // namespace

Counts EngineStatus::counts() const {
  Counts total;
  for (const FeedStatus& feed : feeds) total += feed.counts;
  return total;
}

EngineStatus fetch_status(const std::string& engine) {
  const auto link = EngineLink::open(engine);
  if (!link) throw_no_engine(engine);
  EngineStatus status{
      .state = link->state(), .epoch = link->header().epoch, .has_storage = link->header().has_storage};
  if (status.state != EngineState::running) return status;

  const auto answer = ask_engine(engine, PacketKind::status);
  if (!answer) {
    status.state = link->has_ended() ? link->state() : EngineState::stalled;
    return status;
  }
  for (const std::string& packet : *answer) {
    if (status.shards.size() < link->shards().size()) {
      status.shards.push_back(from_packet<ShardStatus>(packet));
    } else {
      status.feeds.push_back(from_packet<FeedStatus>(packet));
    }
  }
  return status;
}

}  // namespace tapeline::ipc
