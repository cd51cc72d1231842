#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include <tapeline/error.hpp>

#include "ipc/cache.hpp"
#include "tools/backtest/input.hpp"

namespace tapeline::backtest {
namespace {

// Another core may have written them.
template <class Record>
void prefetch_later_record(const Record& record) {
  constexpr std::size_t lead_bytes = 32 * sizeof record;
  prefetch_at(&record, lead_bytes);
  prefetch_at(&record, lead_bytes + sizeof record / 2);
}

// Cuts a source's batches into blocks and puts them through the views.
class Driver {
 public:
  Driver(feeders::Source& source, TimeLimits limits, views::Views& views, Listener& listener)
      : source_(&source), limits_(limits), views_(&views), listener_(&listener) {}

  Counts run() {
    for (feeders::Batch batch = source_->next(); !batch.empty(); batch = source_->next()) {
      listener_->on_trades(batch.trades);
      for (std::size_t done = 0; done < batch.trades.size();) done += apply(fill(batch.trades, done), done);
      for (std::size_t done = 0; done < batch.columns.times_ns.size();)
        done += apply(fill(batch.columns, done), done);
      for (std::size_t done = 0; done < batch.bars.size();) {
        const views::Rows rows = fill(batch.bars, done);
        done += apply(rows, done);
        for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
          if (block_->entry[row] == views::Entry::bar) listener_->on_bar(block_->bar_at(row));
        }
      }
    }
    return counts_;
  }

 private:
  static constexpr std::uint32_t unnumbered = UINT32_MAX;

  template <class Record>
  [[gnu::noinline]] views::Rows fill(std::span<Record> records, std::size_t first) {
    views::BlockWriter writer(*block_);
    for (std::size_t next = first; next < records.size() && writer.has_room(); ++next) {
      const Record& record = records[next];
      prefetch_later_record(record);
      const std::uint32_t index = record.asset.index;
      if (index >= assets_.size() || assets_[index] == unnumbered) [[unlikely]]
        writer = number_asset(index, writer);
      if constexpr (std::is_same_v<Record, Trade>) {
        if (record.user_id.size() > max_user_id_bytes) [[unlikely]] {
          writer.add_dropped(0, Outcome::user_id_too_long);
          continue;
        }
        PackedTrade trade = pack(record);
        trade.user_id = {};
        trade.published_ticks = next;
        writer.add_trade(0, assets_[index], trade);
      } else {
        writer.add_bar(0, assets_[index], record);
      }
    }
    return writer.rows();
  }

  // A source that gives columns gives nothing else, so its assets can keep their numbers.
  views::Rows fill(const feeders::TradeColumns& columns, std::size_t first) {
    // Few enough rows that memory can fetch the next ones while the views work.
    constexpr std::size_t most_rows = 128;
    const std::size_t size = std::min(most_rows, columns.times_ns.size() - first);
    const double* const prices = columns.prices != nullptr ? columns.prices + first : absent_.data();
    const double* const amounts = columns.amounts != nullptr ? columns.amounts + first : absent_.data();
    // One loop for the three, since memory serves several streams faster than it does one.
    views::Block& block = *block_;
    for (std::size_t row = 0; row < size; ++row) {
      block.time_ns[row] = columns.times_ns[first + row];
      block.price[row] = prices[row];
      block.amount[row] = amounts[row];
    }
    for (std::size_t ahead = size * sizeof(double); ahead < 2 * size * sizeof(double);
         ahead += cache_line_bytes) {
      for (const void* column : std::array<const void*, 3>{&columns.times_ns[first], prices, amounts})
        prefetch_at(column, ahead);
    }
    // The rest of the block stays zero: plain trades of feed 0.
    std::fill_n(block_->entry.data(), size, views::Entry::trade);
    std::uint32_t last_asset = 0;
    for (std::size_t row = 0; row < size; ++row)
      last_asset = std::max(last_asset, block_->asset[row] = columns.assets[first + row]);
    for (std::uint32_t asset = views_->catalog().asset_count(); asset <= last_asset; ++asset)
      views_->add_asset(source_->asset_name(asset));
    return {0, static_cast<std::uint32_t>(size)};
  }

  // The writer goes in and out by value, so that the caller's can stay in registers.
  views::BlockWriter number_asset(std::uint32_t index, views::BlockWriter writer) {
    if (index >= assets_.size()) assets_.resize(index + 1, unnumbered);
    const auto number = views_->number_asset(source_->asset_name(index), writer);
    if (!number) throw Error(std::string(describe(Outcome::too_many_assets)));
    assets_[index] = *number;
    return writer;
  }

  // Returns how many records the rows held. The first is at `batch_index` in the source's batch.
  std::size_t apply(views::Rows rows, std::size_t batch_index) {
    const views::Admitted admitted = views_->admit(*block_, rows, limits_);
    views_->apply(*block_, rows, *listener_);
    counts_[Outcome::applied] += admitted.applied;
    for (std::uint32_t row = rows.begin; admitted.dropped != 0 && row < rows.end; ++row) {
      if (block_->entry[row] == views::Entry::dropped) {
        ++counts_[block_->outcome[row]];
        if (block_->outcome[row] != Outcome::duplicate) source_->reject(batch_index, block_->outcome[row]);
      }
      if (block_->entry[row] != views::Entry::new_asset) ++batch_index;
    }
    return admitted.applied + admitted.dropped;
  }

  feeders::Source* source_;
  TimeLimits limits_;
  views::Views* views_;
  Listener* listener_;
  std::unique_ptr<views::Block> block_ = std::make_unique<views::Block>();
  std::vector<std::uint32_t> assets_;  // the views' number for each of the source's
  std::vector<double> absent_ = std::vector(views::Block::capacity, pack(std::nullopt));
  Counts counts_;
};

}  // namespace

Input records_of(feeders::Source& source, TimeLimits limits) {
  return [&source, limits](views::Views& views, Listener& listener) {
    return Driver(source, limits, views, listener).run();
  };
}

}  // namespace tapeline::backtest
