// Results on the control socket, many to a packet: each is its shard, seq and size, then its message.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <string>
#include <tuple>
#include <utility>

#include "ipc/cache.hpp"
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

inline constexpr std::size_t most_packed_bytes = packed_heading_bytes + sizeof BroadcastMessage::words;

// Needs room for `most_packed_bytes`, and returns the result's end. `scratch` saves making one each time.
template <class Result>
[[gnu::flatten]] char* pack_result(const Result& result, BroadcastMessage& scratch, char* out) {
  ByteWriter writer(out);
  if constexpr (Numbered<Result>) {
    writer.put(result.shard, result.seq);
  } else {
    writer.put(std::uint32_t{0}, std::uint64_t{0});
  }
  if constexpr (std::is_same_v<Result, Candle>) {
    encode(result, 0, scratch);
  } else {
    encode(result, scratch);
  }
  writer.put(static_cast<std::uint16_t>(scratch.size));
  writer.put_text({scratch.bytes(), scratch.size});
  return writer.end();
}

// Takes the first result off the packet. Returns false if there is none.
// Inlined, or with memcpy, g++ would copy it with a slow `rep movs`.
[[gnu::noinline]] inline bool take_packed(std::string_view& packet, Delivery& delivery) {
  if (packet.size() < packed_heading_bytes) return false;
  prefetch_at(packet.data(), 16 * cache_line_bytes);  // another core may have written it
  prefetch_at(packet.data(), 17 * cache_line_bytes);
  ByteReader reader(packet.data());
  reader.get(delivery.shard, delivery.seq);
  const std::size_t size = std::min<std::size_t>(reader.take<std::uint16_t>(), sizeof delivery.message.words);
  delivery.message.size = std::min(size, packet.size() - packed_heading_bytes);
  std::memmove(delivery.message.bytes(), packet.data() + packed_heading_bytes, delivery.message.size);
  packet.remove_prefix(packed_heading_bytes + delivery.message.size);
  return true;
}

template <class Result, class Take>
void unpack_results(std::string_view packet, Take take) {
  Delivery delivery;
  for (Result result; take_packed(packet, delivery); take(result)) {
    decode(delivery.message, result);
    if constexpr (Numbered<Result>)
      std::tie(result.shard, result.seq) = std::pair(delivery.shard, delivery.seq);
  }
}

class ResultPacker {
 public:
  explicit ResultPacker(Connection& client) : client_(&client) {}

  // Both return false once the client has gone.
  template <class Result>
  bool add(const Result& result) {
    if (used_ + most_packed_bytes > packet_.size() && !flush()) return false;
    used_ = pack_result(result, scratch_, &packet_[used_]) - packet_.data();
    return true;
  }

  bool flush() {
    return used_ == 0 || client_->send(PacketKind::data, {packet_.data(), std::exchange(used_, 0)});
  }

 private:
  Connection* client_;
  BroadcastMessage scratch_;
  std::string packet_ = std::string(max_payload_bytes, '\0');
  std::size_t used_ = 0;
};

class PackedResults {
 public:
  void add(std::string packet) { packets_.push_back(std::move(packet)); }
  bool empty() const { return packets_.empty(); }

  bool read(Delivery& delivery) {
    if (empty()) return false;
    std::string_view rest = std::string_view(packets_.front()).substr(offset_);
    const bool has_result = take_packed(rest, delivery);
    offset_ = packets_.front().size() - rest.size();
    if (rest.size() < packed_heading_bytes) {
      packets_.pop_front();
      offset_ = 0;
    }
    return has_result;
  }

 private:
  std::deque<std::string> packets_;
  std::size_t offset_ = 0;
};

}  // namespace tapeline::ipc
