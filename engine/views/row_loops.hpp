// Loops over a batch of admitted rows.
#pragma once

#include "engine/views/block.hpp"
#include "engine/views/kernels.hpp"

namespace tapeline::views {

// Whether to fetch a batch's per-asset states side by side before using them one after another.
// Fewer states than this stay in the cache anyway.
inline bool worth_prefetching(Rows rows, std::size_t states) { return states > 1'000 && rows.size() > 1; }

inline bool are_all_trades(const Block& block, Rows rows) {
  static_assert(Entry::trade == Entry{});
  return are_all_zero(&block.entry[rows.begin], rows.size());
}

// Most batches hold only trades with a price, and finding that out at once is cheaper than asking each row.
template <class OnPricedTrade, class OnOther>
[[gnu::flatten]] inline void for_each_row(const Block& block, Rows rows, OnPricedTrade on_priced_trade,
                                          OnOther on_other) {
  if (rows.size() >= min_vector_rows && are_all_trades(block, rows) &&
      are_numbers(&block.price[rows.begin], rows.size())) {
    for (std::size_t row = rows.begin; row < rows.end; ++row) on_priced_trade(row);
    return;
  }
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    if (block.entry[row] == Entry::trade && block.has_price(row)) [[likely]] {
      on_priced_trade(row);
    } else {
      on_other(row);
    }
  }
}

template <class Visit>
void for_each_priced_asset(const Block& block, Rows rows, Visit visit) {
  for_each_row(
      block, rows, [&](std::size_t row) { visit(block.asset[row]); },
      [&](std::uint32_t row) {
        if (block.has_price(row)) visit(block.asset[row]);
      });
}

}  // namespace tapeline::views
