// A run of a shard's input, in columns and in the order accepted.
//
// A block holds everything that decides a result: new assets and feeds, the clock's verdicts and the
// passing of time are entries too. Fresh views given the same blocks give the same results. It has no
// pointers, so it can serve as it is as an entry of a log.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include <tapeline/records.hpp>
#include <tapeline/text.hpp>

#include "ipc/cache.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::views {

enum class Entry : std::uint8_t {
  trade,      // text: the user id
  bar,        // price: its close; amount: its volume; text: BarRest
  dropped,    // a record that was not applied; `outcome` says why
  new_asset,  // text: its name
  new_feed,   // a producer has joined; text: the feed's name; trade_id: a number for this session of it
  silence,    // time: the asset's newest event time plus the real time since that event arrived
  // The views ignore these two. They let a restarted engine go on reading a feed.
  binding,   // trade_id: the producer's index for the asset; outcome: `applied` or `too_many_assets`
  position,  // time: the key of the feed's source, or 0 for none; trade_id: the next position to accept
};

inline constexpr std::uint32_t max_feeds = 1 << 20;

struct BarRest {
  std::int64_t length_ns;
  double open;
  double high;
  double low;
};

// The rows [begin, end).
struct Rows {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
};

struct alignas(cache_line_bytes) Block {
  static constexpr std::uint32_t capacity = 512;
  static constexpr std::uint32_t text_capacity = 32 * capacity;

  // The padding keeps columns from falling into the same cache sets.
  template <class Value>
  using Column = std::array<Value, capacity + cache_line_bytes / sizeof(Value)>;

  Column<std::int64_t> time_ns;
  Column<double> price;  // packed, like `amount`
  Column<double> amount;
  Column<std::uint64_t> trade_id;
  Column<std::uint64_t> published_ticks;
  Column<std::uint32_t> asset;
  Column<std::uint32_t> feed;
  Column<std::uint32_t> text_start;  // a row's text ends where the next one's starts
  Column<Entry> entry;
  Column<Outcome> outcome;
  Column<bool> has_trade_id;
  std::array<char, text_capacity> text;

  std::string_view text_of(std::uint32_t row) const {
    return {&text[text_start[row]], text_start[row + 1] - text_start[row]};
  }

  // These two are for admitted rows, in which the only NaN is an absent value.
  // Whether the row is a record that feeds the candles and averages.
  bool has_price(std::uint32_t row) const { return entry[row] <= Entry::bar && !std::isnan(price[row]); }

  // A trade without an amount has volume 0.
  double volume_at(std::size_t row) const { return amount[row] > 0 ? amount[row] : 0; }

  Bar bar_at(std::uint32_t row) const {
    // Field by field: a copy of the whole would be read back across its own stores, which stalls.
    const auto field = [start = &text[text_start[row]]](std::size_t offset) {
      std::int64_t bits = 0;
      std::memcpy(&bits, start + offset, sizeof bits);
      return bits;
    };
    const auto price_at = [&](std::size_t offset) { return std::bit_cast<double>(field(offset)); };
    return {time_ns[row],
            field(offsetof(BarRest, length_ns)),
            {asset[row]},
            price_at(offsetof(BarRest, open)),
            price_at(offsetof(BarRest, high)),
            price_at(offsetof(BarRest, low)),
            price[row],
            amount[row]};
  }

  // Claims the cache lines of a row, or those that follow them, for a writer that must not wait later.
  void prefetch_line(std::uint32_t row, std::size_t lines_on) const {
    const auto claim = [&](const auto&... cells) {
      (prefetch_for_write(reinterpret_cast<const char*>(&cells) + lines_on * cache_line_bytes), ...);
    };
    claim(time_ns[row], price[row], amount[row], trade_id[row], published_ticks[row], asset[row], feed[row],
          text_start[row], entry[row], has_trade_id[row], text[text_start[row]]);
  }

  void drop(std::uint32_t row, Outcome why) {
    entry[row] = Entry::dropped;
    outcome[row] = why;
  }
};
static_assert(std::is_trivially_copyable_v<Block> && std::is_standard_layout_v<Block>);

// Fills a block from a given row.
class BlockWriter {
 public:
  explicit BlockWriter(Block& block) : block_(&block) { block.text_start[0] = 0; }
  // Row 0 must have been started by the other constructor.
  BlockWriter(Block& block, std::uint32_t first_row)
      : block_(&block), first_row_(first_row), rows_(first_row), text_size_(block.text_start[first_row]) {}

  // For any one record, and the new asset that it may bring.
  bool has_room() const {
    return rows_ + 2 <= Block::capacity &&
           text_size_ + max_asset_bytes + max_user_id_bytes <= Block::text_capacity;
  }
  Rows rows() const { return {first_row_, static_cast<std::uint32_t>(rows_)}; }
  std::size_t text_size() const { return text_size_; }

  void add_trade(std::uint32_t feed, std::uint32_t asset, const PackedTrade& trade) {
    put_numbers(trade);
    add(Entry::trade, feed, asset, trade.user_id);
  }

  // The same with fewer stores, which are what limits a busy shard. It reads this many bytes from the start
  // of the user id, however short that is. Call close_trade() after one of these, or close_trades() after a
  // run.
  static constexpr std::size_t padded_bytes = 16;
  void add_padded_trade(std::uint32_t asset, const PackedTrade& trade) {
    put_numbers(trade);
    block_->asset[rows_] = asset;
    std::memcpy(&block_->text[text_size_], trade.user_id.data(), padded_bytes);
    if (trade.user_id.size() > padded_bytes) [[unlikely]]
      put_long_text(trade.user_id);
    end_row(trade.user_id.size());
  }

  void close_trade(std::uint32_t feed) {
    block_->entry[rows_ - 1] = Entry::trade;
    block_->feed[rows_ - 1] = feed;
  }

  void close_trades(std::uint32_t feed, std::uint32_t first_row) {
    std::fill_n(&block_->entry[first_row], rows_ - first_row, Entry::trade);
    std::fill_n(&block_->feed[first_row], rows_ - first_row, feed);
  }

  void add_bar(std::uint32_t feed, std::uint32_t asset, const Bar& bar) {
    block_->time_ns[rows_] = bar.time_ns;
    block_->price[rows_] = bar.close;
    block_->amount[rows_] = bar.volume;
    const BarRest rest{bar.length_ns, bar.open, bar.high, bar.low};
    add(Entry::bar, feed, asset, {reinterpret_cast<const char*>(&rest), sizeof rest});
  }

  void add_dropped(std::uint32_t feed, Outcome why) {
    block_->outcome[rows_] = why;
    add(Entry::dropped, feed, 0, {});
  }

  void add_new_asset(std::uint32_t asset, std::string_view name) { add(Entry::new_asset, 0, asset, name); }

  void add_new_feed(std::uint32_t feed, std::string_view name, std::uint64_t session = 0) {
    block_->trade_id[rows_] = session;
    add(Entry::new_feed, feed, 0, name);
  }

  void add_binding(std::uint32_t feed, std::uint32_t index, std::optional<std::uint32_t> asset) {
    block_->trade_id[rows_] = index;
    block_->outcome[rows_] = asset ? Outcome::applied : Outcome::too_many_assets;
    add(Entry::binding, feed, asset.value_or(0), {});
  }

  void add_position(std::uint32_t feed, std::uint64_t source, std::uint64_t next) {
    block_->time_ns[rows_] = static_cast<std::int64_t>(source);
    block_->trade_id[rows_] = next;
    add(Entry::position, feed, 0, {});
  }

  void add_silence(std::uint32_t asset, std::int64_t time_ns) {
    block_->time_ns[rows_] = time_ns;
    add(Entry::silence, 0, asset, {});
  }

  void add_copy(const Block& from, std::uint32_t row) {
    put_numbers({.time_ns = from.time_ns[row], .price = from.price[row], .amount = from.amount[row]});
    block_->has_trade_id[rows_] = from.entry[row] == Entry::trade && from.has_trade_id[row];
    block_->trade_id[rows_] = from.trade_id[row];
    block_->outcome[rows_] = from.outcome[row];
    add(from.entry[row], from.feed[row], from.asset[row], from.text_of(row));
  }

 private:
  void add(Entry entry, std::uint32_t feed, std::uint32_t asset, std::string_view text) {
    block_->entry[rows_] = entry;
    block_->feed[rows_] = feed;
    block_->asset[rows_] = asset;
    if (text.size() > padded_bytes) {
      put_long_text(text);
    } else {
      detail::copy_short(&block_->text[text_size_], text.data(), text.size());
    }
    end_row(text.size());
  }

  // In overlapping pieces, because memcpy would become a string instruction, which is slow to start.
  void put_long_text(std::string_view text) {
    char* const start = &block_->text[text_size_];
    const std::size_t last = text.size() - padded_bytes;
    for (std::size_t done = 0; done < last; done += padded_bytes)
      std::memcpy(start + done, &text[done], padded_bytes);
    std::memcpy(start + last, &text[last], padded_bytes);
  }

  void put_numbers(const PackedTrade& trade) {
    block_->time_ns[rows_] = trade.time_ns;
    block_->price[rows_] = trade.price;
    block_->amount[rows_] = trade.amount;
    block_->published_ticks[rows_] = trade.published_ticks;
    block_->has_trade_id[rows_] = trade.has_trade_id;
    if (trade.has_trade_id) block_->trade_id[rows_] = trade.trade_id;
  }

  void end_row(std::size_t text_bytes) {
    text_size_ += text_bytes;
    block_->text_start[++rows_] = static_cast<std::uint32_t>(text_size_);
  }

  Block* block_;
  std::uint32_t first_row_ = 0;
  std::size_t rows_ = 0;
  std::size_t text_size_ = 0;
};

}  // namespace tapeline::views
