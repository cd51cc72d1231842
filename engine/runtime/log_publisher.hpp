// Puts a shard's alerts and closed candles into their rings.
#pragma once

#include "engine/views/views.hpp"
#include "ipc/clock.hpp"
#include "ipc/layout.hpp"
#include "ipc/result_messages.hpp"

namespace tapeline::runtime {

class LogPublisher final : public views::Sink {
 public:
  LogPublisher(ipc::ShardOutput& output, const views::Views& views, const TickClock& clock)
      : alerts_(output.alerts), candles_(output.candles), views_(&views), clock_(&clock) {}

  void expect_alert() override { alerts_.announce(); }

  [[gnu::flatten]] void on_alert(views::Finding& finding) override {
    finding.detected_at_ns = clock_->to_wall_ns(ticks_now());
    finding.published_at_ns = clock_->to_wall_ns(finding.published_ticks);
    ipc::encode(finding, message_);
    alerts_.write(message_);
  }

  void on_candle(const views::CandleParts& parts, std::uint32_t revision) override {
    views_->candles().describe(parts, candle_);
    candle_.revision = revision;
    candle_.closed = true;
    ipc::encode(candle_, 0, message_);
    candles_.write(message_);
  }

  std::uint64_t alert_count() const { return alerts_.seq(); }
  std::uint64_t candle_count() const { return candles_.seq(); }

 private:
  ipc::BroadcastWriter alerts_;
  ipc::BroadcastWriter candles_;
  const views::Views* views_;
  const TickClock* clock_;
  ipc::BroadcastMessage message_;
  Candle candle_;
};

}  // namespace tapeline::runtime
