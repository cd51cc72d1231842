#include "tools/backtest/bar_spool.hpp"

namespace tapeline::backtest {

void BarSpool::write_recent() {
  if (!file_) file_.emplace("keep the bars read so far");
  file_->append(std::as_bytes(std::span(recent_)));
  ++writes_;
  recent_.clear();
}

void BarSpool::for_each(absl::FunctionRef<void(const Bar&)> visit) const {
  std::vector<Bar> bars(bars_per_write);
  for (std::size_t index = 0; index < writes_; ++index) {
    file_->read(index * bars_per_write * sizeof(Bar), std::as_writable_bytes(std::span(bars)));
    for (const Bar& bar : bars) visit(bar);
  }
  for (const Bar& bar : recent_) visit(bar);
}

}  // namespace tapeline::backtest
