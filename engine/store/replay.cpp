#include "engine/store/replay.hpp"

namespace tapeline::store {
namespace {

// Takes how many assets and feeds are known before these rows.
void check_rows(const views::Block& block, views::Rows rows, std::size_t assets, std::size_t feeds) {
  using views::Entry;
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    const Entry entry = block.entry[row];
    if (entry <= Entry::bar || entry == Entry::silence) [[likely]] {
      require(block.asset[row] < assets && block.feed[row] < feeds, "a row is of an unknown asset or feed");
      check_values(block, row);
    } else if (entry == Entry::new_asset && block.asset[row] == assets) {
      ++assets;
    } else if (entry == Entry::new_feed) {
      feeds = std::max<std::size_t>(feeds, block.feed[row] + 1);
    }
  }
}

void read_unchecked(const Holdings& held, Position first, Position end, VisitRows visit) {
  const auto overlaps = [=](const Extent& extent) {
    return std::max(first, extent.first) < std::min(end, extent.end);
  };
  JournalReader(held.folder, held.segments, overlaps).read_all([&](LogBlock& entry) {
    const views::Rows rows{entry.row_at(first), entry.row_at(end)};
    if (rows.size() != 0) visit(entry, rows);
  });
}

}  // namespace

std::unique_ptr<views::Views> views_for(const Holdings& held, const views::Settings& settings) {
  auto views = std::make_unique<views::Views>(settings);
  for (const std::string& name : held.assets) views->add_asset(name);
  for (std::uint32_t feed = 0; feed < held.feeds.size(); ++feed) views->name_feed(feed, held.feeds[feed]);
  return views;
}

void read_rows(const Holdings& held, Position first, Position end, const views::Views& views,
               VisitRows visit) {
  read_unchecked(held, first, end, [&](LogBlock& entry, views::Rows rows) {
    check_rows(entry.block, rows, views.catalog().asset_count(), views.catalog().feed_count());
    visit(entry, rows);
  });
}

void read_held_rows(const Holdings& held, VisitRows visit) {
  read_unchecked(held, 0, held.position, [&](LogBlock& entry, views::Rows rows) {
    check_rows(entry.block, rows, held.assets.size(), held.feeds.size());
    visit(entry, rows);
  });
}

}  // namespace tapeline::store
