// Puts a shard's alerts and closed candles into their rings, and then passes them on to be stored.
#pragma once

#include "engine/runtime/log.hpp"
#include "engine/runtime/probes.hpp"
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

  // No sooner: subscribers take the ring's lines back unless the alert follows at once.
  void expect_alert() override {
    probe::detection();
    alerts_.announce();
    decided_at_ns_ = clock_->to_wall_ns(ticks_now());
  }

  [[gnu::flatten]] void on_alert(views::Finding& finding) override {
    const std::int64_t published_at_ns = clock_->to_wall_ns(finding.published_ticks);
    // The alerts of several views on one trade share its stamp.
    if (std::exchange(stamped_row_, finding.row) != finding.row) [[likely]] {
      detected_at_ns_ = decided_at_ns_;
      // Before it is visible, or a kill could leave a subscriber with another stamp than the stored one.
      if (recorder_ != nullptr) log_->entry().add_next_stamp(finding.row, published_at_ns, decided_at_ns_);
    }
    finding.published_at_ns = published_at_ns;
    finding.detected_at_ns = detected_at_ns_;
    ipc::encode(finding, message_);
    alerts_.write(message_);
    probe::publication(alerts_.seq());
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
  std::int64_t decided_at_ns_ = 0;
  std::int64_t detected_at_ns_ = 0;
  ipc::BroadcastMessage message_;
  Candle candle_;
};

}  // namespace tapeline::runtime
