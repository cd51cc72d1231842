#include "engine/views/views.hpp"

#include "engine/views/row_loops.hpp"

namespace tapeline::views {

Views::Views(const Settings& settings)
    : outliers_(settings.outliers, catalog_),
      candles_(settings.candles, catalog_),
      averages_(settings.averages, catalog_) {}

std::optional<std::uint32_t> Views::number_asset(std::string_view name, BlockWriter& writer) {
  if (const auto known = catalog_.find_asset(name)) return known;
  if (catalog_.asset_count() == max_assets) return std::nullopt;
  const std::uint32_t asset = add_asset(name);
  writer.add_new_asset(asset, name);
  return asset;
}

Admitted Views::admit_rows(Block& block, Rows rows, TimeLimits limits) {
  const bool checked = rows.size() >= min_vector_rows &&
                       are_plainly_valid(&block.time_ns[rows.begin], &block.price[rows.begin],
                                         &block.amount[rows.begin], rows.size(), limits.latest_ns);
  if (checked && are_all_trades(block, rows) && admission_.change_nothing(block, rows))
    return {.applied = rows.size()};
  Admitted admitted;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    Outcome outcome = Outcome::applied;
    if (block.entry[row] == Entry::trade) [[likely]] {
      outcome = admission_.admit_trade(block, row, limits, checked);
    } else if (block.entry[row] == Entry::bar) {
      outcome = admission_.admit_bar(block.bar_at(row), limits);
    } else if (block.entry[row] == Entry::dropped) {
      outcome = block.outcome[row];
    } else {
      note_name(block, row);
      continue;
    }
    if (outcome == Outcome::applied) [[likely]] {
      ++admitted.applied;
    } else {
      block.drop(row, outcome);
      ++admitted.dropped;
    }
  }
  return admitted;
}

std::uint32_t Views::add_asset(std::string_view name) {
  admission_.add_asset();
  outliers_.add_asset(name);
  candles_.add_asset();
  averages_.add_asset();
  return catalog_.add_asset(name);
}

void Views::note_name(const Block& block, std::uint32_t row) {
  if (block.entry[row] == Entry::new_feed) {
    catalog_.name_feed(block.feed[row], block.text_of(row));
    if (block.text_of(row).empty()) admission_.renew_feed(block.feed[row]);
  } else if (block.entry[row] == Entry::new_asset && block.asset[row] == catalog_.asset_count()) {
    add_asset(block.text_of(row));  // the block was written by other views than these
  }
}

}  // namespace tapeline::views
