// Results on the control socket, many to a packet: each is its shard, seq and size, then its message.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <tuple>
#include <utility>

#include "ipc/control.hpp"
#include "ipc/result_messages.hpp"

namespace tapeline::ipc {

struct Delivery {
  BroadcastMessage message;
  std::uint32_t shard = 0;
  std::uint64_t seq = 0;
};

inline constexpr std::size_t packed_heading_bytes = 4 + 8 + 2;

template <class Result>
concept Numbered = requires(Result result) {
  result.seq;
};

class ResultPacker {
 public:
  explicit ResultPacker(Connection& client) : client_(&client) {}

  // Both return false once the client has gone.
  template <class Result>
  bool add(const Result& result) {
    if constexpr (std::is_same_v<Result, Candle>) {
      encode(result, 0, next_.message);
    } else {
      encode(result, next_.message);
    }
    if constexpr (Numbered<Result>) std::tie(next_.shard, next_.seq) = std::pair(result.shard, result.seq);

    const std::size_t size = next_.message.size;
    if (used_ + packed_heading_bytes + size > packet_.size() && !flush()) return false;
    ByteWriter writer(&packet_[used_]);
    writer.put(next_.shard, next_.seq, static_cast<std::uint16_t>(size));
    writer.put_text({next_.message.bytes(), size});
    used_ += packed_heading_bytes + size;
    return true;
  }

  bool flush() {
    return used_ == 0 || client_->send(PacketKind::data, {packet_.data(), std::exchange(used_, 0)});
  }

 private:
  Connection* client_;
  Delivery next_;
  std::string packet_ = std::string(max_payload_bytes, '\0');
  std::size_t used_ = 0;
};

class PackedResults {
 public:
  void add(std::string packet) { packets_.push_back(std::move(packet)); }
  bool empty() const { return packets_.empty(); }

  bool read(Delivery& delivery) {
    if (empty()) return false;
    const std::string& packet = packets_.front();
    ByteReader reader(&packet[offset_]);
    reader.get(delivery.shard, delivery.seq);
    const std::size_t size =
        std::min<std::size_t>(reader.take<std::uint16_t>(), sizeof delivery.message.words);
    delivery.message.size = packet.copy(delivery.message.bytes(), size, offset_ + packed_heading_bytes);
    offset_ += packed_heading_bytes + size;
    if (offset_ + packed_heading_bytes > packet.size()) {
      packets_.pop_front();
      offset_ = 0;
    }
    return true;
  }

 private:
  std::deque<std::string> packets_;
  std::size_t offset_ = 0;
};

}  // namespace tapeline::ipc
