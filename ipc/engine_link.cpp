#include "ipc/engine_link.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "ipc/time_units.hpp"

namespace tapeline {

std::string_view name_of(EngineState state) {
  constexpr std::array names{"running", "stalled", "stopped", "dead"};
  return names.at(static_cast<std::size_t>(state));
}

namespace ipc {

std::optional<EngineLink> EngineLink::open(const std::string& engine) {
  auto segment = Segment::open(engine_segment_name(engine), Segment::Mode::read_only);
  if (!segment || segment->size() < sizeof(Signature) || !segment->is_held_by_another()) return std::nullopt;

  const EngineHeader& header = EngineLayout::header(segment->data());
  if (!header.signature.is_signed()) return std::nullopt;
  if (header.signature.version != layout_version) {
    throw Error("engine '" + engine + "' uses shared-memory layout version " +
                std::to_string(header.signature.version) + " and this program uses version " +
                std::to_string(layout_version) + "; use the same release of tapeline for both");
  }
  if (header.shard_count == 0 || segment->size() != EngineLayout::bytes(header.shard_count)) {
    throw Error(shared_path(engine_segment_name(engine)) + " is damaged; restart the engine");
  }
  if (header.stopped.load(std::memory_order_acquire)) return std::nullopt;
  return EngineLink(engine, std::move(*segment));
}

EngineState EngineLink::state() const {
  // The lock is read first: an engine that stops in between is then not taken for dead.
  const bool alive = segment_.is_held_by_another();
  if (header().stopped.load(std::memory_order_acquire)) return EngineState::stopped;
  if (!alive) return EngineState::dead;
  const std::uint64_t patience_ticks = to_ticks(second_ns, header().ns_per_tick);
  const bool stalled = std::ranges::any_of(shards(), [&, now = ticks_now()](const ShardOutput& shard) {
    return shard.heartbeat_ticks.load(std::memory_order_relaxed) + patience_ticks < now;
  });
  return stalled ? EngineState::stalled : EngineState::running;
}

void EngineWait::check() const {
  if (!timeout_ || std::chrono::steady_clock::now() - start_ < *timeout_) return;
  if (EngineLink::open(engine_))
    throw Error("engine '" + engine_ + "' exists but does not answer; it may be stalled");
  throw_no_engine(engine_);
}

void EngineWait::pause() const {
  check();
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void throw_no_engine(const std::string& engine) {
  throw Error("no engine named '" + engine + "' is running; start one with: tapeline serve" +
              (engine == "default" ? "" : " --name " + engine));
}

}  // namespace ipc
}  // namespace tapeline
