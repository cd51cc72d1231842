#include "tests/engine/views/rig.hpp"

#include <algorithm>

namespace tapeline::testing {

using views::BlockWriter;
using views::Entry;
using views::Rows;

const Results& Rig::feed(const Records& records, std::uint32_t most_rows) {
  for (auto record = records.begin(); record != records.end();) {
    BlockWriter writer(*block_);
    for (; record != records.end() && writer.has_room(); ++record) {
      const std::uint32_t asset = views.number_asset(record->asset, writer).value();
      if (record->bar) {
        writer.add_bar(record->feed, asset, record->as_bar({}));
      } else {
        writer.add_trade(record->feed, asset, pack(record->as_trade({})));
      }
    }
    finish_block(writer.rows(), most_rows);
  }
  return results;
}

void Rig::pass_silence(const std::string& asset, std::int64_t time_ns) {
  BlockWriter writer(*block_);
  writer.add_silence(views.number_asset(asset, writer).value(), time_ns);
  finish_block(writer.rows(), 1);
}

void Rig::name_feed(std::uint32_t feed, const std::string& name) {
  BlockWriter writer(*block_);
  writer.add_new_feed(feed, name);
  finish_block(writer.rows(), 1);
}

void Rig::replay(const Rig& other) {
  for (const KeptBlock& kept : other.kept_) {
    *block_ = kept.block;
    run(kept.rows);
  }
}

std::vector<Candle> Rig::forming() const {
  std::vector<Candle> candles;
  for (std::uint32_t asset = 0; asset < views.catalog().asset_count(); ++asset) {
    for (std::uint32_t series = 0; series < views.candles().series().size(); ++series) {
      const auto parts = views.candles().forming(asset, series);
      if (parts) views.candles().describe(*parts, candles.emplace_back());
    }
  }
  return candles;
}

void Rig::run(Rows rows) {
  const views::Admitted step = views.admit(*block_, rows, limits);
  admitted.applied += step.applied;
  admitted.dropped += step.dropped;
  views.apply(*block_, rows, *this);
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    const Entry entry = block_->entry[row];
    if (entry == Entry::trade || entry == Entry::bar) results.outcomes.push_back(Outcome::applied);
    if (entry == Entry::dropped) results.outcomes.push_back(block_->outcome[row]);
  }
}

void Rig::finish_block(Rows rows, std::uint32_t most_rows) {
  for (Rows step; step.end < rows.end;) {
    step = {step.end,
            std::min(rows.end, step.end + static_cast<std::uint32_t>(random_.between(1, most_rows)))};
    run(step);
  }
  if (keeps_blocks) kept_.push_back({*block_, rows});
}

void Rig::on_candle(const views::CandleParts& parts, std::uint32_t revision) {
  views.candles().describe(parts, results.candles.emplace_back());
  results.candles.back().revision = revision;
}

Record trade(std::int64_t second, std::optional<double> price, std::optional<double> amount) {
  return {.time_ns = opening_ns + second * second_ns, .price = price, .amount = amount};
}

Record bar(std::int64_t second, std::int64_t length_s, double price, double volume) {
  Record record = trade(second, price, volume);
  record.bar = {length_s * second_ns, price, price, price};
  return record;
}

}  // namespace tapeline::testing
