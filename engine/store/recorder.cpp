#include "engine/store/recorder.hpp"

#include "engine/store/candle_changes.hpp"

namespace tapeline::store {
namespace {

constexpr std::size_t usual_backlog = 16 << 10;

}  // namespace

Recorder::Recorder(const Schema& schema, const views::Settings& some, Seqs last)
    : alert_views_(schema.alert_views_of(some)),
      series_(schema.series_of(some)),
      alerts_(usual_backlog),
      changes_(usual_backlog),
      candle_seq_(last.candles),
      alert_seq_(last.alerts) {}

void Recorder::on_alert(views::Finding& finding) {
  const AlertNote note{finding.row, finding.view_index, finding.days, finding.samples, finding.threshold};
  if (!alerts_.enqueue(alerts_token_, note)) throw std::bad_alloc();
  ++recorded_.alerts;
}

void Recorder::on_candle(const views::CandleParts& parts, std::uint32_t revision) {
  StoredCandle named = change_to(parts.key);
  named.seq = ++candle_seq_;
  named.revision = revision;
  for_each_change(named, parts, [&](const StoredCandle& change) { record(change); });
}

void Recorder::on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) {
  record(change_of(change_to(key), StoredCandle::Change::late_trade, trade));
}

void Recorder::on_stale_bar(const views::CandleKey& key) {
  record(change_of(change_to(key), StoredCandle::Change::stale_bars, {}));
}

StoredCandle Recorder::change_to(const views::CandleKey& key) const {
  return {.time_ns = key.start_ns, .asset = key.asset, .series = series_[key.series]};
}

void Recorder::record(const StoredCandle& change) {
  if (!changes_.enqueue(changes_token_, change)) throw std::bad_alloc();
  ++recorded_.changes;
}

void Recorder::take(Mark until, const LogBlock& entry, Results& results) {
  const views::Block& block = entry.block;
  notes_.clear();
  taken_.alerts += alerts_.try_dequeue_bulk_from_producer(alerts_token_, std::back_inserter(notes_),
                                                          until.alerts - taken_.alerts);
  std::uint32_t next_stamp = 0;
  for (const AlertNote& note : notes_) {
    while (next_stamp < entry.stamp_count && entry.stamp_rows[next_stamp] < note.row) ++next_stamp;
    const bool is_stamped = next_stamp < entry.stamp_count && entry.stamp_rows[next_stamp] == note.row;
    const Stamp stamp = is_stamped ? entry.stamps[next_stamp] : Stamp{};
    results.alerts.push_back(
        {.seq = ++alert_seq_,
         .time_ns = block.time_ns[note.row],
         .asset = block.asset[note.row],
         .view = alert_views_[note.view],
         .feed = block.feed[note.row],
         .days = note.days,
         .samples = note.samples,
         .price = block.price[note.row],
         .amount = block.amount[note.row],
         .threshold = note.threshold,
         .trade_id = block.has_trade_id[note.row] ? std::optional(block.trade_id[note.row]) : std::nullopt,
         .published_at_ns = stamp.published_at_ns,
         .detected_at_ns = stamp.detected_at_ns,
         .user_id = std::string(block.text_of(note.row))});
  }
  taken_.changes += changes_.try_dequeue_bulk_from_producer(
      changes_token_, std::back_inserter(results.candles), until.changes - taken_.changes);
}

}  // namespace tapeline::store
