#include "tools/forward/epochs.hpp"

#include <algorithm>

#include "ipc/archive.hpp"
#include "ipc/control.hpp"
#include "ipc/engine_link.hpp"

namespace tapeline::forward {

Epochs::Epochs(const std::string& engine, EngineTimeout timeout, ipc::Topic topic, std::uint64_t current,
               const TakeTurn& take_turn) {
  for (const ipc::EngineWait wait(engine, timeout); !ask(engine, topic); wait.pause()) take_turn();

  // The engine that answered may be a later one than the subscriber's, and even have other data.
  const auto found = std::ranges::find(epochs_, current, &Epoch::id);
  if (found == epochs_.end()) {
    epochs_ = {{current}};
  } else {
    epochs_.erase(std::next(found), epochs_.end());
  }
}

bool Epochs::ask(const std::string& engine, ipc::Topic topic) {
  const auto link = ipc::EngineLink::open(engine);
  if (!link) return false;
  are_stored_ = link->header().has_storage;
  if (!are_stored_) return true;
  const auto answer = ipc::ask_engine(engine, ipc::PacketKind::epochs, to_bytes(link->header().run, topic));
  if (!answer) return false;
  for (const std::string& payload : *answer) epochs_.push_back(from_bytes<Epoch>(payload));
  return true;
}

bool Epochs::has(std::uint64_t epoch) const { return std::ranges::count(epochs_, epoch, &Epoch::id) != 0; }

std::uint64_t Epochs::maker_of(std::uint32_t shard, std::uint64_t seq) const {
  std::size_t index = epochs_.size() - 1;
  while (index > 0 && seq <= epochs_[index].inherited.at(shard)) --index;
  return epochs_[index].id;
}

}  // namespace tapeline::forward
