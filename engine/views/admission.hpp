// Decides what becomes of each record: the rules that it must meet alone, then those that depend on
// what came before it.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/views/block.hpp"
#include "engine/views/recent_ids.hpp"
#include "ipc/archive.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::views {

class Admission {
 public:
  void add_asset();

  // The number now stands for another feed, whose trade ids are its own.
  void renew_feed(std::uint32_t feed);

  // `checked` says that the row is known to pass check_trade().
  Outcome admit_trade(const Block& block, std::uint32_t row, TimeLimits limits, bool checked) {
    const std::int64_t time_ns = block.time_ns[row];
    if (!checked) {
      const Outcome outcome = check_trade(time_ns, block.price[row], block.amount[row], limits);
      if (outcome != Outcome::applied) return outcome;
    }
    Range& range = ranges_[block.asset[row]];
    if (time_ns < range.bars_end_ns) [[unlikely]]
      return Outcome::trade_overlaps_bars;
    if (block.has_trade_id[row] && !ids_of(block.asset[row], block.feed[row]).insert(block.trade_id[row])) {
      return Outcome::duplicate;
    }
    if (time_ns < range.first_trade_ns) [[unlikely]]
      narrow(range, {.first_trade_ns = time_ns});
    return Outcome::applied;
  }

  // Whether admit_trade() would apply each of these valid trades, and have nothing to note.
  bool change_nothing(const Block& block, Rows rows) const;

  Outcome admit_bar(const Bar& bar, TimeLimits limits);

  struct Image;
  void freeze(std::uint32_t asset, Image& image) const;
  // The range only narrows, and an asset that has ids keeps them.
  void load(std::uint32_t asset, ArchiveReader in);

 private:
  // Bars must end before trades begin, or volume would be counted twice.
  struct Range {
    std::int64_t bars_end_ns = INT64_MIN;
    std::int64_t first_trade_ns = INT64_MAX;
  };

  struct FeedIds {
    std::uint32_t feed;
    RecentIds ids;
  };

  void narrow(Range& range, Range by);

  RecentIds& ids_of(std::uint32_t asset, std::uint32_t feed) {
    for (FeedIds& known : ids_[asset]) {
      if (known.feed == feed) return known.ids;
    }
    return add_ids(asset, feed);
  }
  RecentIds& add_ids(std::uint32_t asset, std::uint32_t feed);

  std::vector<Range> ranges_;                                // by asset
  std::vector<std::vector<FeedIds>> ids_;                    // by asset
  std::vector<std::vector<std::uint32_t>> assets_with_ids_;  // by feed
  // Once every asset has traded, a trade from this time on needs no look at its range.
  std::int64_t settled_from_ns_ = 0;
  std::size_t assets_without_trades_ = 0;
};

struct Admission::Image {
  struct Feed {
    std::uint32_t number;
    std::size_t first;  // in `ids`
    std::size_t count;
  };

  void write(ArchiveWriter& out) const;
  void clear();

  Range range;
  std::vector<Feed> feeds;
  std::vector<std::uint64_t> ids;
};

}  // namespace tapeline::views
