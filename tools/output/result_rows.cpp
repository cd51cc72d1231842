#include "tools/output/result_rows.hpp"

namespace tapeline::output {
namespace {

std::optional<Rounded> rounded(std::optional<double> value) {
  return value ? std::optional(Rounded{*value}) : std::nullopt;
}

}  // namespace

std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Flattened, the sizes of the names are constants, and a field costs a few instructions beside its value.
[[gnu::flatten]] void describe(const Alert& alert, RowWriter& row) {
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

[[gnu::flatten]] void describe(const LiveAlert& live, RowWriter& row) {
  describe(live.alert, row);
  row.field("feed", unless_empty(live.alert.feed));
  row.field("published_at", Time{live.alert.published_at_ns});
  row.field("detected_at", Time{live.alert.detected_at_ns});
  row.dispensable({"published_at", "detected_at", "feed"});
}

[[gnu::flatten]] void describe(const Candle& candle, RowWriter& row) {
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

[[gnu::flatten]] void describe(const Average& average, RowWriter& row) {
  row.field("time", Time{average.time_ns});
  row.field("asset", average.asset);
  row.field("view", average.view);
  row.field("value", rounded(average.value));
  row.field("count", average.count);
  row.field("version", average.version);
  row.dispensable({"view", "version"});
}

[[gnu::flatten]] void describe(const StoredTrade& trade, RowWriter& row) {
  row.field("time", Time{trade.time_ns});
  row.field("asset", trade.asset);
  row.field("price", trade.price);
  row.field("amount", trade.amount);
  row.field("user_id", unless_empty(trade.user_id));
  row.field("trade_id", trade.trade_id);
  row.field("feed", unless_empty(trade.feed));
  row.dispensable({"feed", "trade_id", "user_id"});
}

void describe(const Threshold& threshold, RowWriter& row) {
  row.field("asset", threshold.asset);
  row.field("view", threshold.view);
  row.field("quantile", threshold.quantile);
  row.field("threshold", threshold.threshold);
  row.field("samples", threshold.samples);
  row.field("days", threshold.days);
}

}  // namespace tapeline::output
