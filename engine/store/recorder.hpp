// Takes results from the views' thread to the thread that stores them. Its queues grow to the largest
// backlog, which the size of the log bounds, and then allocate no more.
#pragma once

#include <concurrentqueue.h>

#include <vector>

#include "engine/store/manifest.hpp"
#include "engine/views/sink.hpp"

namespace tapeline::store {

struct Results {
  std::vector<StoredAlert> alerts;
  std::vector<StoredCandle> candles;

  template <class Row>
  const std::vector<Row>& of() const {
    return std::get<const std::vector<Row>&>(std::tie(alerts, candles));
  }
};

class Recorder : public views::Sink {
 public:
  // How much has been recorded.
  struct Mark {
    std::uint64_t alerts = 0;
    std::uint64_t changes = 0;
  };

  // For Views with some of the schema's settings. Results are numbered on from `last`.
  Recorder(const Schema& schema, const views::Settings& some, Seqs last);

  // These are for the views' thread.
  void on_alert(views::Finding& finding) override;
  void on_candle(const views::CandleParts& parts, std::uint32_t revision) override;
  void on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) override;
  void on_stale_bar(const views::CandleKey& key) override;
  Mark mark() const { return recorded_; }

  // These are for one other thread at a time.
  void reserve(Mark until, Results& results) const {
    results.alerts.reserve(until.alerts - taken_.alerts);
    results.candles.reserve(until.changes - taken_.changes);
  }
  // Appends the results up to the mark, which came of rows of this block.
  void take(Mark until, const LogBlock& entry, Results& results);

 private:
  // The rest of an alert is in its row.
  struct AlertNote {
    std::uint32_t row;
    std::uint32_t view;
    std::uint32_t days;
    std::uint64_t samples;
    double threshold;
  };

  StoredCandle change_to(const views::CandleKey& key) const;
  void record(const StoredCandle& change);

  std::vector<std::uint32_t> alert_views_;
  std::vector<std::uint32_t> series_;
  moodycamel::ConcurrentQueue<AlertNote> alerts_;
  moodycamel::ConcurrentQueue<StoredCandle> changes_;
  moodycamel::ProducerToken alerts_token_{alerts_};
  moodycamel::ProducerToken changes_token_{changes_};
  Mark recorded_;
  std::uint64_t candle_seq_;

  alignas(apart_bytes) Mark taken_;
  std::uint64_t alert_seq_;
  std::vector<AlertNote> notes_;
};

}  // namespace tapeline::store
