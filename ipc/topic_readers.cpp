#include "ipc/topic_readers.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ipc/archive.hpp"

namespace tapeline::ipc {

LogReader::LogReader(const EngineLink& engine, Topic topic,
                     const std::optional<std::vector<std::uint64_t>>& from)
    : has_storage_(engine.header().has_storage && (topic == Topic::alerts || topic == Topic::candles)),
      topic_(topic),
      engine_name_(engine.name()),
      run_(engine.header().run) {
  for (const ShardOutput& output : engine.shards()) {
    const BroadcastReader at_start(output.ring(topic));
    BroadcastReader at_end = at_start;
    at_end.skip_to_end();

    const std::uint64_t seq = from ? from->at(shards_.size()) : at_end.seq();
    // A result is visible a moment before the ring's end moves past it.
    if (seq > at_end.seq() + 1)
      throw UsageError("the cursor is ahead of the engine; is it for another topic?");
    shards_.push_back({seq >= at_end.seq() ? at_end : at_start, seq, at_start.seq()});
  }
}

bool LogReader::read_stored(Shard& shard, Delivery& delivery) {
  if (shard.stored.empty()) ask_storage(shard);
  if (!shard.stored.read(delivery)) return false;
  if (!shard.stored.empty()) shard.from_storage_until = std::max(shard.from_storage_until, delivery.seq + 1);
  return true;
}

void LogReader::ask_storage(Shard& shard) {
  const auto now = std::chrono::steady_clock::now();
  if (now < no_request_before_) return;
  auto answer =
      ask_engine(engine_name_, PacketKind::history, to_bytes(run_, topic_, turn_, shard.delivered_seq));
  const std::uint64_t last_stored = answer ? from_bytes<std::uint64_t>(answer->at(0)) : 0;
  if (last_stored <= shard.delivered_seq) {
    no_request_before_ = now + std::chrono::milliseconds(20);
  } else if (answer->size() == 1) {  // `retain` has removed them
    missed_ += last_stored - std::exchange(shard.delivered_seq, last_stored);
  } else {
    for (std::string& packet : std::span(*answer).subspan(1)) shard.stored.add(std::move(packet));
  }
}

std::vector<std::uint64_t> seqs_before_run(const EngineLink& engine, Topic topic) {
  std::vector<std::uint64_t> seqs;
  for (const ShardOutput& output : engine.shards()) seqs.push_back(output.ring(topic).seq_before);
  return seqs;
}

std::optional<std::vector<std::uint64_t>> locate(const EngineLink& engine, Topic topic,
                                                 const Cursor& cursor) {
  const std::size_t shard_count = engine.shards().size();
  std::vector<std::uint64_t> shared(shard_count, UINT64_MAX);
  if (cursor.epoch != engine.header().epoch) {
    if (cursor.epoch == 0 || !engine.header().has_storage) return std::vector<std::uint64_t>(shard_count);
    const auto answer =
        ask_engine(engine.name(), PacketKind::locate, to_bytes(engine.header().run, topic, cursor.epoch));
    if (!answer) return std::nullopt;
    if (answer->empty()) return std::vector<std::uint64_t>(shard_count);
    shared = from_bytes<std::vector<std::uint64_t>>(answer->front());
  }
  if (cursor.seq.size() != shard_count) {
    throw UsageError("the cursor needs one seq for each of the engine's " + std::to_string(shard_count) +
                     " shard(s)");
  }
  for (std::size_t shard = 0; shard < shard_count; ++shard)
    shared.at(shard) = std::min(shared[shard], cursor.seq[shard]);
  return shared;
}

std::vector<std::uint64_t> LogReader::delivered_seqs() const {
  std::vector<std::uint64_t> seqs;
  seqs.reserve(shards_.size());
  for (const Shard& shard : shards_) seqs.push_back(shard.delivered_seq);
  return seqs;
}

LatestReader::LatestReader(const EngineLink& engine, Topic topic)
    : engine_name_(engine.name()), topic_(topic), updates_(engine, topic, std::nullopt) {}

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
