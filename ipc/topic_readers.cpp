#include "ipc/topic_readers.hpp"

#include <iterator>

namespace tapeline::ipc {

LogReader::LogReader(const EngineLink& engine, Topic topic, const std::optional<Cursor>& from) {
  const bool resumes = from && from->epoch != 0;
  if (resumes && from->seq.size() != engine.shards().size()) {
    throw UsageError("the cursor needs one seq for each of the engine's " +
                     std::to_string(engine.shards().size()) + " shard(s)");
  }
  for (const ShardOutput& output : engine.shards()) {
    const BroadcastReader at_start(output.ring(topic));
    BroadcastReader at_end = at_start;
    at_end.skip_to_end();

    std::uint64_t seq = at_end.seq();
    if (from) seq = resumes ? from->seq[shards_.size()] : 0;
    // A result is visible a moment before the ring's end moves past it.
    if (seq > at_end.seq() + 1)
      throw UsageError("the cursor is ahead of the engine; is it for another topic?");
    shards_.push_back({seq >= at_end.seq() ? at_end : at_start, seq});
  }
}

std::vector<std::uint64_t> LogReader::delivered_seqs() const {
  std::vector<std::uint64_t> seqs;
  seqs.reserve(shards_.size());
  for (const Shard& shard : shards_) seqs.push_back(shard.delivered_seq);
  return seqs;
}

LatestReader::LatestReader(const EngineLink& engine, std::string engine_name, Topic topic)
    : engine_name_(std::move(engine_name)), topic_(topic), updates_(engine, topic, std::nullopt) {}

bool LatestReader::read(Delivery& delivery) {
  if (!snapshot_.empty()) {
    const std::string& packet = snapshot_.front();
    delivery.shard = static_cast<std::uint8_t>(packet.at(0));
    delivery.message.size = packet.copy(delivery.message.bytes(), sizeof delivery.message.words, 1);
    snapshot_.pop_front();
    return true;
  }
  if (!updates_.read(delivery)) return false;
  if (updates_.missed() != missed_before_snapshot_) {
    // An overwritten update may have been its asset's last.
    missed_before_snapshot_ = updates_.missed();
    synchronized_ = false;
    synchronize();
  }
  return true;
}

bool LatestReader::synchronize() {
  if (synchronized_) return true;
  auto connection = Connection::to_engine(engine_name_);
  if (!connection) return false;
  auto values = connection->ask(PacketKind::follow, std::string(1, static_cast<char>(topic_)));
  if (!values) return false;
  snapshot_.assign(std::make_move_iterator(values->begin()), std::make_move_iterator(values->end()));
  connection_ = std::move(connection);
  return synchronized_ = true;
}

}  // namespace tapeline::ipc
