// Rows to encode: typical ones, and ones made of the most awkward values.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/store/columns/integers.hpp"
#include "engine/store/log_block.hpp"
#include "engine/store/stored_results.hpp"
#include "tests/model/market.hpp"

namespace tapeline::testing {

// Runs of random lengths, each in one of the shapes that the encoder tells apart.
std::vector<store::Word> hostile_words(Random& random, std::size_t count);
std::vector<double> hostile_doubles(Random& random, std::size_t count);

struct Frame {
  std::vector<std::unique_ptr<store::LogBlock>> logs;

  // Full of stale bytes, as a reused block is.
  store::LogBlock& add_block();

  // Calls write(BlockWriter&) on a block that has room.
  template <class Write>
  void add(Write write) {
    if (logs.empty() || !views::BlockWriter(logs.back()->block, logs.back()->row_count).has_room())
      add_block();
    views::BlockWriter writer(logs.back()->block, logs.back()->row_count);
    write(writer);
    logs.back()->row_count = writer.rows().end;
  }

  std::string encoded() const;
};

Frame hostile_frame(Random& random, std::size_t blocks, std::uint32_t most_rows);
std::vector<store::StoredAlert> hostile_alerts(Random& random, std::size_t count);
std::vector<store::StoredCandle> hostile_candles(Random& random, std::size_t count);

Frame standard_frame(std::size_t trades);
// Of 4 hours, in cents and whole volumes, for one asset after another.
std::vector<store::StoredCandle> typical_candles(std::size_t assets, std::size_t each);

template <class Row>
std::string encoded(const std::vector<Row>& rows);

}  // namespace tapeline::testing
