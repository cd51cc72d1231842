// The fields of each result, by the names that every output format and the Python package give them.
#pragma once

#include <optional>
#include <string_view>
#include <type_traits>

#include <tapeline/query.hpp>
#include <tapeline/results.hpp>

#include "tools/output/values.hpp"

namespace tapeline::output {

// An alert with the fields that only a running engine gives.
struct LiveAlert {
  const Alert& alert;
};

// The row for any result that an engine gave or stored.
inline LiveAlert live_row(const Alert& alert) { return {alert}; }
template <class Result>
const Result& live_row(const Result& result) {
  return result;
}
template <class Result>
using LiveRow = std::remove_cvref_t<decltype(live_row(Result{}))>;

// Empty text is null.
inline std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

inline std::optional<Rounded> rounded(std::optional<double> value) {
  return value ? std::optional(Rounded{*value}) : std::nullopt;
}

// `row` is a RowWriter, or takes the same calls.

void put_fields(const Alert& alert, auto& row) {
  row.field("shard", alert.shard);
  row.field("seq", alert.seq);
  row.field("view", alert.view);
  row.field("time", Time{alert.time_ns});
  row.field("asset", alert.asset);
  row.field("user_id", unless_empty(alert.user_id));
  row.field("trade_id", alert.trade_id);
  row.field("price", alert.price);
  row.field("amount", alert.amount);
  row.field("threshold", alert.threshold);
  row.field("samples", alert.samples);
  row.field("days", alert.days);
  row.dispensable({"shard", "view", "seq", "trade_id", "days", "samples", "price", "user_id"});
}

void put_fields(const LiveAlert& live, auto& row) {
  put_fields(live.alert, row);
  row.field("feed", unless_empty(live.alert.feed));
  row.field("published_at", Time{live.alert.published_at_ns});
  row.field("detected_at", Time{live.alert.detected_at_ns});
  row.dispensable({"published_at", "detected_at", "feed"});
}

void put_fields(const Candle& candle, auto& row) {
  row.field("shard", candle.shard);
  row.field("seq", candle.seq != 0 ? std::optional(candle.seq) : std::nullopt);
  row.field("view", candle.view);
  row.field("start", Time{candle.start_ns});
  row.field("asset", candle.asset);
  row.field("interval", candle.interval);
  row.field("open", candle.open);
  row.field("high", candle.high);
  row.field("low", candle.low);
  row.field("close", candle.close);
  row.field("volume", Rounded{candle.volume});
  row.field("vwap", rounded(candle.vwap));
  row.field("trades", candle.trades);
  row.field("revision", candle.revision);
  row.field("closed", candle.closed);
  row.dispensable({"shard", "view", "seq", "revision", "closed", "vwap", "trades"});
}

void put_fields(const Average& average, auto& row) {
  row.field("time", Time{average.time_ns});
  row.field("asset", average.asset);
  row.field("view", average.view);
  row.field("value", rounded(average.value));
  row.field("count", average.count);
  row.field("version", average.version);
  row.dispensable({"view", "version"});
}

void put_fields(const StoredTrade& trade, auto& row) {
  row.field("time", Time{trade.time_ns});
  row.field("asset", trade.asset);
  row.field("price", trade.price);
  row.field("amount", trade.amount);
  row.field("user_id", unless_empty(trade.user_id));
  row.field("trade_id", trade.trade_id);
  row.field("feed", unless_empty(trade.feed));
  row.dispensable({"feed", "trade_id", "user_id"});
}

void put_fields(const Threshold& threshold, auto& row) {
  row.field("asset", threshold.asset);
  row.field("view", threshold.view);
  row.field("quantile", threshold.quantile);
  row.field("threshold", threshold.threshold);
  row.field("samples", threshold.samples);
  row.field("days", threshold.days);
}

}  // namespace tapeline::output
