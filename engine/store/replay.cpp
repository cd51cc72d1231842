#include "engine/store/replay.hpp"

namespace tapeline::store {
namespace {

void check_numbers(const views::Block& block, views::Rows rows, const views::Catalog& catalog) {
  using views::Entry;
  std::uint32_t assets = catalog.asset_count();
  std::uint32_t feeds = catalog.feed_count();
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    const Entry entry = block.entry[row];
    if (entry <= Entry::bar || entry == Entry::silence) [[likely]] {
      require(block.asset[row] < assets && block.feed[row] < feeds, "a row is of an unknown asset or feed");
      check_values(block, row);
    } else if (entry == Entry::new_asset && block.asset[row] == assets) {
      ++assets;
    } else if (entry == Entry::new_feed) {
      feeds = std::max(feeds, block.feed[row] + 1);
    }
  }
}

}  // namespace

std::unique_ptr<views::Views> views_for(const Holdings& held, const views::Settings& settings) {
  auto views = std::make_unique<views::Views>(settings);
  for (const std::string& name : held.assets) views->add_asset(name);
  for (std::uint32_t feed = 0; feed < held.feeds.size(); ++feed) views->name_feed(feed, held.feeds[feed]);
  return views;
}

void read_rows(const Holdings& held, Position first, Position end, const views::Views& views,
               absl::FunctionRef<void(LogBlock&, views::Rows)> visit) {
  const auto overlaps = [=](const Extent& extent) {
    return std::max(first, extent.first) < std::min(end, extent.end);
  };
  JournalReader(held.folder, held.segments, overlaps).read_all([&](LogBlock& entry) {
    const views::Rows rows{entry.row_at(first), entry.row_at(end)};
    if (rows.size() == 0) return;
    check_numbers(entry.block, rows, views.catalog());
    visit(entry, rows);
  });
}

}  // namespace tapeline::store
