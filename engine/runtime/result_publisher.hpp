// Puts a shard's alerts and closed candles into their rings, and then passes them on to be stored.
#pragma once

#include "engine/runtime/log.hpp"
#include "engine/views/views.hpp"
#include "ipc/clock.hpp"
#include "ipc/layout.hpp"
#include "ipc/result_messages.hpp"

namespace tapeline::runtime {

class ResultPublisher final : public views::Sink {
 public:
  // With no storage there is no recorder.
  ResultPublisher(ipc::ShardOutput& output, const views::Views& views, const TickClock& clock, Log& log,
                  store::Recorder* recorder)
      : alerts_(output.alerts),
        candles_(output.candles),
        views_(&views),
        clock_(&clock),
        log_(&log),
        recorder_(recorder) {}

  void end_batch() { stamped_row_ = no_row; }

  void expect_alert() override { alerts_.announce(); }

  [[gnu::flatten]] void on_alert(views::Finding& finding) override {
    // The alerts of several views on one trade share its stamp.
    if (std::exchange(stamped_row_, finding.row) != finding.row) [[likely]]
      stamp_ = {clock_->to_wall_ns(finding.published_ticks), clock_->to_wall_ns(ticks_now())};
    finding.published_at_ns = stamp_.published_at_ns;
    finding.detected_at_ns = stamp_.detected_at_ns;
    ipc::encode(finding, message_);
    // First, or a kill in between would leave a subscriber with other stamps than those that get stored.
    if (recorder_ != nullptr) log_->entry().add_stamp(finding.row, stamp_);
    alerts_.write(message_);
    if (recorder_ == nullptr) return;
    store::reach(store::Step::alert_published);
    recorder_->on_alert(finding);
  }

  void on_candle(const views::CandleParts& parts, std::uint32_t revision) override {
    views_->candles().describe(parts, candle_);
    candle_.revision = revision;
    candle_.closed = true;
    ipc::encode(candle_, 0, message_);
    candles_.write(message_);
    if (recorder_ != nullptr) recorder_->on_candle(parts, revision);
  }

  void on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) override {
    if (recorder_ != nullptr) recorder_->on_stale_trade(key, trade);
  }

  void on_stale_bar(const views::CandleKey& key) override {
    if (recorder_ != nullptr) recorder_->on_stale_bar(key);
  }

  std::uint64_t alert_count() const { return alerts_.seq(); }
  std::uint64_t candle_count() const { return candles_.seq(); }

 private:
  static constexpr std::uint32_t no_row = UINT32_MAX;

  ipc::BroadcastWriter alerts_;
  ipc::BroadcastWriter candles_;
  const views::Views* views_;
  const TickClock* clock_;
  Log* log_;
  store::Recorder* recorder_;
  std::uint32_t stamped_row_ = no_row;
  store::Stamp stamp_{};
  ipc::BroadcastMessage message_;
  Candle candle_;
};

}  // namespace tapeline::runtime
