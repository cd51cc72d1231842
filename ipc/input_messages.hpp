// What a producer writes into its rings. Every number is 8 bytes.
//
//   trade          published ticks, time, price, amount, user id
//   trade_with_id  published ticks, time, price, amount, trade id, user id
//   bar            time, length, open, high, low, close, volume
//   asset          the name that this producer's asset index stands for
//   long_user_id   nothing: it stands in for a trade that cannot be sent whole, so that it is counted
//   source         a source's key, to which later positions belong; a position below which none will come
//
// A record with a position has the top bit of its kind set, and the position before all else.
#pragma once

#include <cstdint>
#include <string_view>

#include <tapeline/records.hpp>

#include "ipc/bytes.hpp"
#include "ipc/input_ring.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::ipc {

enum class InputKind : std::uint8_t { trade = 1, trade_with_id, bar, asset, long_user_id, source };
inline constexpr std::uint8_t positioned_bit = 0x80;

inline constexpr std::size_t trade_bytes = 32;
inline constexpr std::size_t trade_id_bytes = 8;
inline constexpr std::size_t bar_bytes = 56;
inline constexpr std::size_t position_bytes = 8;
inline constexpr std::size_t source_bytes = 16;

template <class Fill>
bool try_write(InputWriter& ring, InputKind kind, std::uint32_t asset, std::size_t size, Fill fill) {
  return ring.try_write(static_cast<std::uint8_t>(kind), asset, static_cast<std::uint8_t>(size),
                        [&](char* body) { fill(ByteWriter(body)); });
}

template <class Record, class Fill>
bool try_write_record(InputWriter& ring, InputKind kind, const Record& record, std::size_t size, Fill fill) {
  if (!record.position) return try_write(ring, kind, record.asset.index, size, fill);
  return try_write(ring, static_cast<InputKind>(static_cast<std::uint8_t>(kind) | positioned_bit),
                   record.asset.index, position_bytes + size, [&](ByteWriter body) {
                     body.put(*record.position);
                     fill(body);
                   });
}

inline bool try_write(InputWriter& ring, const Trade& trade, std::uint64_t published_ticks) {
  if (trade.user_id.size() > max_user_id_bytes) [[unlikely]] {
    return try_write_record(ring, InputKind::long_user_id, trade, 0, [](ByteWriter) {});
  }
  const bool has_id = trade.trade_id.has_value();
  return try_write_record(ring, has_id ? InputKind::trade_with_id : InputKind::trade, trade,
                          trade_bytes + (has_id ? trade_id_bytes : 0) + trade.user_id.size(),
                          [&](ByteWriter body) {
                            body.put(published_ticks, trade.time_ns, pack(trade.price), pack(trade.amount));
                            if (has_id) body.put(*trade.trade_id);
                            body.put_text(trade.user_id);
                          });
}

inline bool try_write(InputWriter& ring, const Bar& bar, std::uint64_t /*published_ticks*/) {
  return try_write_record(ring, InputKind::bar, bar, bar_bytes, [&](ByteWriter body) {
    body.put(bar.time_ns, bar.length_ns, bar.open, bar.high, bar.low, bar.close, bar.volume);
  });
}

inline bool try_write_source(InputWriter& ring, std::uint64_t key, std::uint64_t next_position) {
  return try_write(ring, InputKind::source, 0, source_bytes,
                   [&](ByteWriter body) { body.put(key, next_position); });
}

inline bool try_write_asset(InputWriter& ring, std::uint32_t index, std::string_view name) {
  return try_write(ring, InputKind::asset, index, name.size(), [&](ByteWriter body) { body.put_text(name); });
}

inline bool has_position(InputHeader header) {
  return (header.kind & positioned_bit) != 0 && header.size >= position_bytes;
}

// Leaves the message as it would be without it.
inline std::uint64_t take_position(InputHeader& header, const char*& body) {
  header.kind ^= positioned_bit;
  header.size = static_cast<std::uint8_t>(header.size - position_bytes);
  body += position_bytes;
  return ByteReader(body - position_bytes).take<std::uint64_t>();
}

// Returns false unless the message is a trade, of a size that a producer could have written.
inline bool read_trade(InputHeader header, const char* body, PackedTrade& trade) {
  const auto kind = static_cast<InputKind>(header.kind);
  if (kind != InputKind::trade && kind != InputKind::trade_with_id) return false;
  trade.has_trade_id = kind == InputKind::trade_with_id;
  const std::size_t user_id_size = header.size - trade_bytes - (trade.has_trade_id ? trade_id_bytes : 0);
  if (user_id_size > max_user_id_bytes) return false;
  ByteReader reader(body);
  reader.get(trade.published_ticks, trade.time_ns, trade.price, trade.amount);
  if (trade.has_trade_id) reader.get(trade.trade_id);
  trade.user_id = reader.take_text(user_id_size);
  return true;
}

inline Bar read_bar(const char* body) {
  Bar bar;
  ByteReader(body).get(bar.time_ns, bar.length_ns, bar.open, bar.high, bar.low, bar.close, bar.volume);
  return bar;
}

}  // namespace tapeline::ipc
