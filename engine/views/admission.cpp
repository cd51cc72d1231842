#include "engine/views/admission.hpp"

#include <algorithm>

#include "engine/views/kernels.hpp"

namespace tapeline::views {

void Admission::add_asset() {
  ranges_.emplace_back();
  ids_.emplace_back();
  ++assets_without_trades_;
}

void Admission::narrow(Range& range, Range by) {
  if (range.first_trade_ns == Range{}.first_trade_ns && by.first_trade_ns != range.first_trade_ns) {
    --assets_without_trades_;
    settled_from_ns_ = std::max(settled_from_ns_, by.first_trade_ns);
  }
  settled_from_ns_ = std::max(settled_from_ns_, by.bars_end_ns);
  range = {std::max(range.bars_end_ns, by.bars_end_ns), std::min(range.first_trade_ns, by.first_trade_ns)};
}

void Admission::renew_feed(std::uint32_t feed) {
  if (feed >= assets_with_ids_.size()) return;
  for (const std::uint32_t asset : assets_with_ids_[feed]) {
    std::erase_if(ids_[asset], [&](const FeedIds& known) { return known.feed == feed; });
  }
  assets_with_ids_[feed].clear();
}

bool Admission::change_nothing(const Block& block, Rows rows) const {
  if (!are_all_zero(&block.has_trade_id[rows.begin], rows.size())) return false;
  if (assets_without_trades_ == 0) {
    std::int64_t signs = 0;
    for (std::size_t row = rows.begin; row < rows.end; ++row) signs |= block.time_ns[row] - settled_from_ns_;
    if (signs >= 0) return true;
  }
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const Range& range = ranges_[block.asset[row]];
    if (block.time_ns[row] < std::max(range.bars_end_ns, range.first_trade_ns)) return false;
  }
  return true;
}

Outcome Admission::admit_bar(const Bar& bar, TimeLimits limits) {
  if (const Outcome outcome = check(bar, limits); outcome != Outcome::applied) return outcome;
  Range& range = ranges_[bar.asset.index];
  const std::int64_t end_ns = bar.time_ns + bar.length_ns;
  if (end_ns > range.first_trade_ns) return Outcome::bar_overlaps_trades;
  narrow(range, {.bars_end_ns = end_ns});
  return Outcome::applied;
}

RecentIds& Admission::add_ids(std::uint32_t asset, std::uint32_t feed) {
  if (feed >= assets_with_ids_.size()) assets_with_ids_.resize(feed + 1);
  assets_with_ids_[feed].push_back(asset);
  return ids_[asset].emplace_back(FeedIds{feed, {}}).ids;
}

}  // namespace tapeline::views
