// Views with a block writer before them and a recording sink behind.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/views/views.hpp"
#include "tests/model/clock_changes.hpp"
#include "tests/model/market.hpp"

namespace tapeline::testing {

inline const std::int64_t opening_ns = at("2024-05-01 10:00:00");

struct Results {
  std::vector<Outcome> outcomes;
  std::vector<Alert> alerts;
  std::vector<Candle> candles;
  std::vector<views::CandleKey> stale;
  std::vector<Average> averages;

  friend bool operator==(const Results&, const Results&) = default;
};

class Rig final : views::Sink {
 public:
  explicit Rig(const views::Settings& settings) : views(settings) {}

  // In steps of 1 to `most_rows` rows, of random sizes.
  const Results& feed(const Records& records, std::uint32_t most_rows = views::Block::capacity);
  void pass_silence(const std::string& asset, std::int64_t time_ns);
  void name_feed(std::uint32_t feed, const std::string& name);

  // Takes the blocks that the other rig has been through, each in one step.
  void replay(const Rig& other);

  std::vector<Candle> forming() const;

  views::Views views;
  TimeLimits limits{.latest_ns = INT64_MAX};
  bool asks_for_averages = true;
  bool keeps_blocks = false;
  Results results;
  views::Admitted admitted;

 private:
  struct KeptBlock {
    views::Block block;
    views::Rows rows;
  };

  void run(views::Rows rows);
  void finish_block(views::Rows rows, std::uint32_t most_rows);

  void on_alert(views::Finding& finding) override { results.alerts.push_back(finding.to_alert()); }
  void on_candle(const views::CandleParts& parts, std::uint32_t revision) override;
  void on_stale_trade(const views::CandleKey& key, const views::Ohlcv& /*trade*/) override {
    on_stale_bar(key);
  }
  void on_stale_bar(const views::CandleKey& key) override { results.stale.push_back(key); }
  bool wants_every_average() const override { return asks_for_averages; }
  void on_average(const Average& average) override { results.averages.push_back(average); }

  std::unique_ptr<views::Block> block_ = std::make_unique<views::Block>();
  std::vector<KeptBlock> kept_;
  Random random_{1};
};

// Times are in seconds from the opening.
Record trade(std::int64_t second, std::optional<double> price, std::optional<double> amount = 1);
Record bar(std::int64_t second, std::int64_t length_s, double price, double volume = 1);

// One field of each result.
template <class Result, class Field>
std::vector<Field> each(const std::vector<Result>& results, Field Result::*field) {
  std::vector<Field> values;
  values.reserve(results.size());
  for (const Result& result : results) values.push_back(result.*field);
  return values;
}

}  // namespace tapeline::testing
