#include "engine/runtime/requests.hpp"

#include <algorithm>

namespace tapeline::runtime {
namespace {

using ipc::PacketKind;

template <class Value>
void send_value(ipc::Connection& client, const Value& value) {
  static_assert(std::is_trivially_copyable_v<Value>);
  client.send(PacketKind::data, {reinterpret_cast<const char*>(&value), sizeof value});
}

void answer_join(ipc::Connection& client, const std::string& name, Feeds& feeds) {
  const std::string segment_name = feeds.join(name);
  if (client.send(PacketKind::data, segment_name) && client.send(PacketKind::done)) client.wait_for_hang_up();
  feeds.confirm(segment_name);
}

void answer_status(ipc::Connection& client, const Feeds& feeds, std::deque<ShardThread>& shards) {
  for (ShardThread& thread : shards) {
    ipc::ShardStatus status;
    thread.call([&](const Shard& shard) {
      status = {thread.core(), shard.views().catalog().asset_count(), shard.log().alert_count(),
                shard.log().candle_count()};
    });
    send_value(client, status);
  }
  for (const ipc::FeedStatus& feed : feeds.status()) send_value(client, feed);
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

void answer_request(ipc::Connection& client, Feeds& feeds, std::deque<ShardThread>& shards) try {
  const auto request = client.receive();
  if (!request) return;
  switch (request->kind) {
    case PacketKind::join:
      return answer_join(client, request->payload, feeds);
    case PacketKind::status:
      return answer_status(client, feeds, shards);
    case PacketKind::follow:
      return answer_follow(client, request->payload, shards);
    default:
      throw Error("no such request");
  }
} catch (const std::exception& error) {
  client.send(PacketKind::failed, error.what());
}

}  // namespace tapeline::runtime
