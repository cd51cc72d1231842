#include "engine/store/columns/block_columns.hpp"

#include <memory>
#include <numeric>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "engine/store/columns/coders.hpp"

namespace tapeline::store {
namespace {

using views::BarRest;
using views::Block;
using views::Entry;

// A row of a frame: its block's index times a block's capacity, plus its row in that block.
using Slot = std::uint16_t;
using Slots = std::vector<Slot>;
static_assert(max_frame_blocks * Block::capacity <= UINT16_MAX);

constexpr std::size_t entry_count = static_cast<std::size_t>(Entry::position) + 1;

constexpr std::size_t most_text_bytes(Entry entry) {
  if (entry == Entry::trade) return max_user_id_bytes;
  if (entry == Entry::new_asset) return max_asset_bytes;
  return entry == Entry::new_feed ? max_name_bytes : 0;
}

// Keeps the order of each asset's rows.
template <class AssetOf>
void sort_by_asset(Slots& slots, AssetOf asset_of) {
  constexpr unsigned digit_bits = 10;
  constexpr std::uint32_t digit_mask = (1 << digit_bits) - 1;
  if (slots.size() <= 32) {
    for (auto next = slots.begin(); next != slots.end(); ++next)
      std::rotate(std::ranges::upper_bound(slots.begin(), next, asset_of(*next), {}, asset_of), next,
                  next + 1);
    return;
  }
  Slots sorted(slots.size());
  std::uint32_t all_bits = 0;
  unsigned shift = 0;
  do {
    std::array<std::uint16_t, digit_mask + 1> starts{};
    for (const Slot slot : slots) {
      all_bits |= asset_of(slot);
      ++starts[asset_of(slot) >> shift & digit_mask];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint16_t{0});
    for (const Slot slot : slots) sorted[starts[asset_of(slot) >> shift & digit_mask]++] = slot;
    slots.swap(sorted);
    shift += digit_bits;
  } while (all_bits >> shift != 0);
}

// Encodes constant blocks, or decodes into blocks whose rows have been counted and cleared.
template <class Coder>
class FrameCoder {
 public:
  using Log = typename Coder::template Coded<LogBlock>;

  FrameCoder(Coder coder, std::span<Log* const> logs) : coder_(coder), logs_(logs) {}

  void code() {
    code_entries();
    code_texts();
    code_trades(slots_of(Entry::trade));
    code_bars(slots_of(Entry::bar));
    code_others();
    code_positions(slots_of(Entry::position));
    code_stamps();
  }

 private:
  Slots& slots_of(Entry entry) { return slots_[static_cast<std::size_t>(entry)]; }

  template <auto Column>
  auto field() const {
    return [logs = logs_.data()](Slot slot) -> auto& {
      return (logs[slot / Block::capacity]->block.*Column)[slot % Block::capacity];
    };
  }

  auto* text_at(Slot slot) const {
    return logs_[slot / Block::capacity]->block.text.data() + field<&Block::text_start>()(slot);
  }

  void code_feeds(const Slots& slots) { coder_.integers(slots, field<&Block::feed>(), views::max_feeds - 1); }
  void code_assets(const Slots& slots) { coder_.deltas(slots, field<&Block::asset>(), max_assets - 1); }
  void code_times(const Slots& slots) { coder_.deltas(slots, field<&Block::time_ns>()); }
  void code_ids(const Slots& slots) { coder_.deltas(slots, field<&Block::trade_id>()); }
  void code_outcomes(const Slots& slots) {
    coder_.integers(slots, field<&Block::outcome>(), outcome_count - 1);
  }

  void code_entries() {
    std::size_t row_count = 0;
    for (Log* log : logs_) row_count += log->row_count;
    Slots all(row_count);
    for (std::size_t index = 0, first = 0; index < logs_.size(); first += logs_[index++]->row_count)
      std::iota(all.data() + first, all.data() + first + logs_[index]->row_count, index * Block::capacity);
    const auto entry_of = field<&Block::entry>();
    coder_.integers(all, entry_of, entry_count - 1);
    for (auto run = all.begin(); run != all.end();) {
      const Entry entry = entry_of(*run);
      const auto end = std::find_if(run, all.end(), [&](Slot slot) { return entry_of(slot) != entry; });
      slots_of(entry).insert(slots_of(entry).end(), run, end);
      if (most_text_bytes(entry) == 0) without_text_.insert(without_text_.end(), run, end);
      run = end;
    }
  }

  void code_text_sizes() {
    for (const Entry entry : {Entry::trade, Entry::new_asset, Entry::new_feed}) {
      // The reader keeps a size where the text will end, until it has them all.
      const auto size_of = [start_of = field<&Block::text_start>()](Slot slot) -> decltype(auto) {
        auto* start = &start_of(slot);
        if constexpr (Coder::reads) {
          return start[1];
        } else {
          return start[1] - start[0];
        }
      };
      coder_.integers(slots_of(entry), size_of, most_text_bytes(entry));
    }
    if constexpr (Coder::reads) {
      for (const Slot slot : slots_of(Entry::bar)) (&field<&Block::text_start>()(slot))[1] = sizeof(BarRest);
      for (Log* log : logs_) {
        auto& starts = log->block.text_start;
        std::partial_sum(starts.begin(), starts.begin() + log->row_count + 1, starts.begin());
        require(starts[log->row_count] <= Block::text_capacity, "a block has too much text");
      }
    }
  }

  // The texts of neighbouring rows are copied as one run.
  void code_texts() {
    code_text_sizes();
    std::vector<std::span<typename Coder::template Coded<char>>> runs;
    auto gap = without_text_.begin();
    for (std::size_t index = 0; index < logs_.size(); ++index) {
      auto& block = logs_[index]->block;
      const auto add_run = [&](std::uint32_t begin, std::uint32_t end) {
        const std::uint32_t size = block.text_start[end] - block.text_start[begin];
        if (size > 0) runs.emplace_back(&block.text[block.text_start[begin]], size);
      };
      std::uint32_t begin = 0;
      for (; gap != without_text_.end() && *gap / Block::capacity == index; ++gap) {
        add_run(begin, *gap % Block::capacity);
        begin = *gap % Block::capacity + 1;
      }
      add_run(begin, logs_[index]->row_count);
    }
    coder_.texts(runs);
  }

  void code_trades(Slots& slots) {
    code_feeds(slots);
    coder_.integers(slots, field<&Block::asset>(), max_assets - 1);
    code_times(slots);
    sort_by_asset(slots, field<&Block::asset>());
    coder_.decimals(slots, field<&Block::price>(), Trend::walking);
    coder_.decimals(slots, field<&Block::amount>(), Trend::scattered);
    coder_.integers(slots, field<&Block::has_trade_id>());
    std::erase_if(slots, std::not_fn(field<&Block::has_trade_id>()));
    code_ids(slots);
  }

  void code_bars(Slots& slots) {
    code_feeds(slots);
    code_assets(slots);
    sort_by_asset(slots, field<&Block::asset>());
    code_times(slots);
    // A block's text is not aligned, so this works on copies.
    std::vector<std::pair<Slot, BarRest>> bars(slots.size());
    for (std::size_t index = 0; index < slots.size(); ++index) {
      bars[index].first = slots[index];
      if constexpr (!Coder::reads) std::memcpy(&bars[index].second, text_at(slots[index]), sizeof(BarRest));
    }
    coder_.integers(
        bars, [](auto& bar) -> auto& { return bar.second.length_ns; });
    coder_.ohlc(bars, [close_of = field<&Block::price>()](auto& bar) {
      return std::tie(bar.second.open, bar.second.high, bar.second.low, close_of(bar.first));
    });
    coder_.decimals(slots, field<&Block::amount>(), Trend::scattered);
    if constexpr (Coder::reads) {
      for (const auto& [slot, rest] : bars) std::memcpy(text_at(slot), &rest, sizeof rest);
    }
  }

  void code_others() {
    code_feeds(slots_of(Entry::dropped));
    code_outcomes(slots_of(Entry::dropped));

    code_assets(slots_of(Entry::new_asset));

    code_feeds(slots_of(Entry::new_feed));
    code_ids(slots_of(Entry::new_feed));

    code_assets(slots_of(Entry::silence));
    code_times(slots_of(Entry::silence));

    code_feeds(slots_of(Entry::binding));
    code_assets(slots_of(Entry::binding));
    code_ids(slots_of(Entry::binding));
    code_outcomes(slots_of(Entry::binding));
  }

  void code_positions(const Slots& slots) {
    code_feeds(slots);
    std::vector<std::uint8_t> is_last(slots.size());
    if constexpr (!Coder::reads) {
      absl::flat_hash_set<std::pair<std::uint32_t, std::int64_t>> sources;
      for (std::size_t index = slots.size(); index-- > 0;)
        is_last[index] =
            sources.emplace(field<&Block::feed>()(slots[index]), field<&Block::time_ns>()(slots[index]))
                    .second
                ? 1
                : 0;
    }
    coder_.integers(is_last, std::identity{}, 1);
    Slots kept;
    for (std::size_t index = 0; index < slots.size(); ++index) {
      if (is_last[index] != 0) kept.push_back(slots[index]);
    }
    code_times(kept);
    code_ids(kept);
  }

  void code_stamps() {
    coder_.integers(logs_, &LogBlock::stamp_count, Block::capacity);
    std::vector<std::pair<Log*, std::uint32_t>> stamps;
    for (Log* log : logs_) {
      for (std::uint32_t index = 0; index < log->stamp_count; ++index) {
        if constexpr (Coder::reads) log->stamps[index] = {};
        stamps.emplace_back(log, index);
      }
    }
    const auto row_of = [](auto at) -> auto& { return at.first->stamp_rows[at.second]; };
    coder_.deltas(stamps, row_of);
    for (const auto& [log, index] : stamps) {
      const auto& rows = log->stamp_rows;
      Coder::check(rows[index] < log->row_count && (index == 0 || rows[index - 1] < rows[index]),
                   "a stamp is out of place");
    }
    const auto published = [](auto at) -> auto& { return at.first->stamps[at.second].published_at_ns; };
    const auto detected = [](auto at) -> auto& { return at.first->stamps[at.second].detected_at_ns; };
    coder_.deltas(stamps, published);
    coder_.offsets(stamps, detected, published);
  }

  Coder coder_;
  std::span<Log* const> logs_;
  std::array<Slots, entry_count> slots_;
  Slots without_text_;  // with bars, whose text is kept as numbers
};

void clear_rows(LogBlock& log) {
  const auto clear = [&](auto&... columns) {
    (std::memset(columns.data(), 0, (log.row_count + 1) * sizeof columns[0]), ...);
  };
  Block& block = log.block;
  clear(block.time_ns, block.price, block.amount, block.trade_id, block.published_ticks, block.asset,
        block.feed, block.text_start, block.entry, block.outcome, block.has_trade_id);
}

}  // namespace

void encode_blocks(std::span<const LogBlock* const> blocks, ArchiveWriter& out, Packing packing) {
  ColumnWriter writer(out, packing);
  writer.count(blocks.size(), max_frame_blocks);
  writer.integers(blocks, &LogBlock::row_count, Block::capacity);
  FrameCoder(writer, blocks).code();
}

void decode_blocks(std::string_view bytes, Position first, absl::FunctionRef<void(LogBlock&)> visit) {
  ArchiveReader in(bytes);
  ColumnReader reader(in);
  std::size_t count = 0;
  reader.count(count, max_frame_blocks);

  // Blocks are kept between calls, since fresh memory is slow. A call from the visitor finds none.
  thread_local std::vector<std::unique_ptr<LogBlock>> spare;
  auto owned = std::exchange(spare, {});
  while (owned.size() < count) owned.push_back(std::make_unique<LogBlock>());
  std::vector<LogBlock*> logs(count);
  for (std::size_t index = 0; index < count; ++index) {
    logs[index] = owned[index].get();
    logs[index]->row_count = logs[index]->stamp_count = 0;
  }

  reader.integers(logs, &LogBlock::row_count, Block::capacity);
  for (LogBlock* log : logs) {
    log->first = std::exchange(first, first + log->row_count);
    clear_rows(*log);
  }
  FrameCoder<ColumnReader>(reader, logs).code();
  require(in.rest().empty(), "it goes on after its end");
  for (LogBlock* log : logs) {
    if (log->row_count > 0) visit(*log);
  }
  spare = std::move(owned);
}

}  // namespace tapeline::store
