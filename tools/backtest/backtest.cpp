#include "tools/backtest/backtest.hpp"

#include "tools/backtest/final_candles.hpp"

namespace tapeline::backtest {
namespace {

class AlertSink final : public Listener {
 public:
  explicit AlertSink(absl::FunctionRef<void(const Alert&)> emit) : emit_(emit) {}

  void on_shard(std::uint32_t shard) override {
    shard_ = shard;
    seq_ = 0;
  }

  void on_trades(std::span<const Trade> trades) override { trades_ = trades; }

  void on_alert(views::Finding& finding) override {
    if (!trades_.empty()) finding.user_id = trades_[finding.published_ticks].user_id;
    Alert alert = finding.to_alert();
    alert.shard = shard_;
    alert.seq = ++seq_;
    emit_(alert);
  }

 private:
  std::uint32_t shard_ = 0;
  std::uint64_t seq_ = 0;
  std::span<const Trade> trades_;
  absl::FunctionRef<void(const Alert&)> emit_;
};

class AverageSink final : public Listener {
 public:
  explicit AverageSink(absl::FunctionRef<void(const Average&)> emit) : emit_(emit) {}

  bool wants_every_average() const override { return true; }
  void on_average(const Average& average) override { emit_(average); }

 private:
  absl::FunctionRef<void(const Average&)> emit_;
};

}  // namespace

Counts find_alerts(const Input& input, const views::Settings& settings,
                   absl::FunctionRef<void(const Alert&)> emit) {
  views::Views views({.outliers = settings.outliers});
  AlertSink sink(emit);
  return input(views, sink);
}

Counts find_averages(const Input& input, const views::Settings& settings,
                     absl::FunctionRef<void(const Average&)> emit) {
  views::Views views({.averages = settings.averages});
  AverageSink sink(emit);
  return input(views, sink);
}

Counts find_candles(const Input& input, const views::Settings& settings,
                    absl::FunctionRef<void(const Candle&)> emit) {
  views::Views views({.candles = settings.candles});
  FinalCandles candles(views);
  const Counts counts = input(views, candles);
  candles.finish(emit);
  return counts;
}

}  // namespace tapeline::backtest
