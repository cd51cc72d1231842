#include "engine/runtime/latest_publisher.hpp"

#include "engine/views/row_loops.hpp"
#include "ipc/result_messages.hpp"

namespace tapeline::runtime {

void LatestPublisher::mark(const views::Block& block, views::Rows rows) {
  ++batches_;
  if (is_waiting_.size() < views_->catalog().asset_count()) {
    is_waiting_.resize(views_->catalog().asset_count());
    round_.reserve(is_waiting_.capacity());
    next_round_.reserve(is_waiting_.capacity());
  }
  const bool all_are_waiting = round_.size() + next_round_.size() == is_waiting_.size();
  if (all_are_waiting) return;
  views::for_each_priced_asset(block, rows, [this, is_waiting = is_waiting_.data()](std::uint32_t asset) {
    if (is_waiting[asset] != 0) return;
    is_waiting[asset] = 1;
    next_round_.push_back(asset);
  });
}

void LatestPublisher::start_round() {
  if (round_.empty()) round_.swap(next_round_);
}

void LatestPublisher::publish_some(std::size_t assets) {
  for (; assets > 0 && !round_.empty(); --assets, round_.pop_back()) {
    is_waiting_[round_.back()] = 0;
    for_each_value(round_.back(), [&](const ipc::BroadcastMessage& message) { ring_.write(message); });
  }
}

std::size_t LatestPublisher::values_per_asset() const {
  return topic_ == ipc::Topic::averages ? views_->averages().view_count() : views_->candles().series().size();
}

void LatestPublisher::for_each_value(std::uint32_t asset,
                                     absl::FunctionRef<void(const ipc::BroadcastMessage&)> visit) {
  for (std::uint32_t index = 0; index < values_per_asset(); ++index) {
    if (topic_ == ipc::Topic::averages) {
      const Average* average = views_->averages().current(asset, index);
      if (average == nullptr) continue;
      ipc::encode(*average, message_);
    } else {
      const auto parts = views_->candles().forming(asset, index);
      if (!parts) continue;
      views_->candles().describe(*parts, candle_);
      ipc::encode(candle_, batches_, message_);
    }
    visit(message_);
  }
}

}  // namespace tapeline::runtime
