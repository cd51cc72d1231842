// How results travel to subscribers: their numbers, the size of each text, then the texts.
//
// Names travel in full, so a subscriber needs no table. The ring gives the shard and `seq`. An alert
// with up to 41 bytes of text fits two cache lines.
#pragma once

#include <cstdint>
#include <optional>

#include <tapeline/query.hpp>
#include <tapeline/results.hpp>

#include "ipc/broadcast_ring.hpp"
#include "ipc/bytes.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::ipc {
namespace detail {

template <class... Texts>
void finish(BroadcastMessage& message, ByteWriter writer, const Texts&... texts) {
  writer.put(static_cast<std::uint8_t>(texts.size())...);
  (writer.put_text(texts), ...);
  message.size = writer.end() - message.bytes();
}

template <class... Texts>
void get_texts(ByteReader reader, Texts&... texts) {
  ByteReader sizes = reader;
  reader.take_text(sizeof...(texts));
  ((texts = reader.take_text(sizes.take<std::uint8_t>())), ...);
}

}  // namespace detail

// An Alert, or its like with other types of text.
template <class Result>
concept AlertLike = requires(Result result) {
  result.threshold;
};

void encode(const AlertLike auto& alert, BroadcastMessage& message) {
  ByteWriter writer(message.bytes());
  writer.put(alert.time_ns, pack(alert.price), alert.amount, alert.threshold, alert.samples,
             alert.trade_id.value_or(0), alert.published_at_ns, alert.detected_at_ns,
             static_cast<std::uint16_t>(alert.days), alert.trade_id.has_value());
  detail::finish(message, writer, alert.view, alert.asset, alert.user_id, alert.feed);
}

void decode(const BroadcastMessage& message, AlertLike auto& alert) {
  ByteReader reader(message.bytes());
  double price = 0;
  std::uint64_t trade_id = 0;
  reader.get(alert.time_ns, price, alert.amount, alert.threshold, alert.samples, trade_id,
             alert.published_at_ns, alert.detected_at_ns);
  alert.price = unpack(price);
  alert.days = reader.take<std::uint16_t>();
  alert.trade_id = reader.take<std::uint8_t>() != 0 ? std::optional(trade_id) : std::nullopt;
  detail::get_texts(reader, alert.view, alert.asset, alert.user_id, alert.feed);
}

// A forming candle's version rises with each change.
inline void encode(const Candle& candle, std::uint64_t version, BroadcastMessage& message) {
  ByteWriter writer(message.bytes());
  writer.put(version, candle.start_ns, candle.open, candle.high, candle.low, candle.close, candle.volume,
             pack(candle.vwap), candle.trades.value_or(0), candle.revision, candle.closed);
  detail::finish(message, writer, candle.view, candle.asset, candle.interval);
}

// Returns the version.
inline std::uint64_t decode(const BroadcastMessage& message, Candle& candle) {
  ByteReader reader(message.bytes());
  std::uint64_t version = 0;
  double vwap = 0;
  std::uint64_t trades = 0;
  reader.get(version, candle.start_ns, candle.open, candle.high, candle.low, candle.close, candle.volume,
             vwap, trades, candle.revision);
  candle.vwap = unpack(vwap);
  candle.trades = trades != 0 ? std::optional(trades) : std::nullopt;
  candle.closed = reader.take<std::uint8_t>() != 0;
  detail::get_texts(reader, candle.view, candle.asset, candle.interval);
  return version;
}

inline void encode(const Average& average, BroadcastMessage& message) {
  ByteWriter writer(message.bytes());
  writer.put(average.version, average.time_ns, pack(average.value), average.count);
  detail::finish(message, writer, average.view, average.asset);
}

inline void decode(const BroadcastMessage& message, Average& average) {
  ByteReader reader(message.bytes());
  double value = 0;
  reader.get(average.version, average.time_ns, value, average.count);
  average.value = unpack(value);
  detail::get_texts(reader, average.view, average.asset);
}

inline void encode(const StoredTrade& trade, BroadcastMessage& message) {
  ByteWriter writer(message.bytes());
  writer.put(trade.time_ns, pack(trade.price), pack(trade.amount), trade.trade_id.value_or(0),
             trade.trade_id.has_value());
  detail::finish(message, writer, trade.asset, trade.user_id, trade.feed);
}

inline void decode(const BroadcastMessage& message, StoredTrade& trade) {
  ByteReader reader(message.bytes());
  reader.get(trade.time_ns);
  trade.price = unpack(reader.take<double>());
  trade.amount = unpack(reader.take<double>());
  trade.trade_id = reader.take<std::uint64_t>();
  if (reader.take<std::uint8_t>() == 0) trade.trade_id.reset();
  detail::get_texts(reader, trade.asset, trade.user_id, trade.feed);
}

inline void encode(const Threshold& threshold, BroadcastMessage& message) {
  ByteWriter writer(message.bytes());
  writer.put(threshold.quantile, threshold.threshold, threshold.samples, threshold.days);
  detail::finish(message, writer, threshold.asset, threshold.view);
}

inline void decode(const BroadcastMessage& message, Threshold& threshold) {
  ByteReader reader(message.bytes());
  reader.get(threshold.quantile, threshold.threshold, threshold.samples, threshold.days);
  detail::get_texts(reader, threshold.asset, threshold.view);
}

}  // namespace tapeline::ipc
