#include "engine/runtime/requests.hpp"

#include <algorithm>

#include "engine/runtime/storage_requests.hpp"

namespace tapeline::runtime {
namespace {

using ipc::PacketKind;

template <class Value>
void send_value(ipc::Connection& client, const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  client.send(PacketKind::data, {reinterpret_cast<const char*>(&value), sizeof value});
}

void answer_join(ipc::Connection& client, const std::string& name, Feeds& feeds) {
  const auto segment_name = feeds.join(name);
  if (!segment_name) return;
  if (client.send(PacketKind::data, *segment_name) && client.send(PacketKind::done))
    client.wait_for_hang_up();
  feeds.confirm(*segment_name);
}

void answer_status(ipc::Connection& client, const EngineParts& engine) {
  for (std::size_t index = 0; index < engine.shards->size(); ++index) {
    ShardThread& thread = (*engine.shards)[index];
    ipc::ShardStatus status;
    thread.call([&](const Shard& shard) {
      status = {thread.core(), shard.views().catalog().asset_count(), shard.results().alert_count(),
                shard.results().candle_count()};
    });
    if (engine.storage != nullptr) engine.storage->shards()[index].report(status);
    send_value(client, status);
  }
  for (const ipc::FeedStatus& feed : engine.feeds->status()) send_value(client, feed);
  client.send(PacketKind::done);
}

// A few assets at a time, so that the shard is never held up for long.
bool send_current_values(ipc::Connection& client, ipc::Topic topic, ShardThread& thread, char shard_number) {
  constexpr std::size_t values_per_step = 128;
  std::uint32_t asset_count = 0;
  std::size_t values_per_asset = 0;
  thread.call([&](Shard& shard) {
    asset_count = shard.views().catalog().asset_count();
    values_per_asset = shard.latest(topic).values_per_asset();
  });
  std::vector<ipc::BroadcastMessage> values;
  values.reserve(values_per_step + values_per_asset);

  for (std::uint32_t asset = 0; asset < asset_count; values.clear()) {
    thread.call([&](Shard& shard) {
      for (std::size_t looked_at = 0; asset < asset_count && looked_at < values_per_step; ++asset) {
        shard.latest(topic).for_each_value(
            asset, [&](const ipc::BroadcastMessage& value) { values.push_back(value); });
        looked_at += std::max<std::size_t>(values_per_asset, 1);
      }
    });
    for (const ipc::BroadcastMessage& value : values) {
      if (!client.send(PacketKind::data, shard_number + std::string(value.bytes(), value.size))) return false;
    }
  }
  return true;
}

void answer_follow(ipc::Connection& client, std::string_view request, std::deque<ShardThread>& shards) {
  const auto topic = static_cast<ipc::Topic>(request.empty() ? 0 : request[0]);
  if (topic != ipc::Topic::averages && topic != ipc::Topic::forming_candles) throw Error("no such topic");

  for (ShardThread& thread : shards) thread.call([&](Shard& shard) { shard.latest(topic).add_follower(); });
  bool sent = true;
  for (std::size_t index = 0; sent && index < shards.size(); ++index) {
    sent = send_current_values(client, topic, shards[index], static_cast<char>(index));
  }
  if (sent && client.send(PacketKind::done)) client.wait_for_hang_up();
  for (ShardThread& thread : shards)
    thread.call([&](Shard& shard) { shard.latest(topic).remove_follower(); });
}

}  // namespace

void answer_request(ipc::Connection& client, const EngineParts& engine) try {
  const auto request = client.receive();
  if (!request) return;
  const ArchiveReader archive(request->payload);
  switch (request->kind) {
    case PacketKind::join:
      return answer_join(client, request->payload, *engine.feeds);
    case PacketKind::status:
      return answer_status(client, engine);
    case PacketKind::follow:
      return answer_follow(client, request->payload, *engine.shards);
    case PacketKind::sync:
      return answer_sync(client, archive, engine);
    case PacketKind::resume:
      return answer_resume(client, archive, engine);
    case PacketKind::locate:
      return answer_locate(client, archive, engine);
    case PacketKind::epochs:
      return answer_epochs(client, archive, engine);
    case PacketKind::history:
      return answer_history(client, archive, engine);
    case PacketKind::query:
      return answer_query(client, archive, engine);
    default:
      throw Error("no such request");
  }
} catch (const std::exception& error) {
  const bool is_misuse = dynamic_cast<const UsageError*>(&error) != nullptr;
  client.send(is_misuse ? PacketKind::misused : PacketKind::failed,
              std::string_view(error.what()).substr(0, ipc::max_payload_bytes));
}

}  // namespace tapeline::runtime
