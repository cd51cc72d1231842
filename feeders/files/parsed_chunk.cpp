#include "feeders/files/parsed_chunk.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "feeders/files/causes.hpp"
#include "feeders/files/positions.hpp"
#include "feeders/files/rows.hpp"
#include "feeders/files/short_numbers.hpp"
#include "ipc/cache.hpp"
#include "ipc/clock.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::feeders {
namespace {

static_assert(RowGroup::capacity <= most_short_numbers);

constexpr std::size_t text_bytes_per_kept_asset = 128;

// Assigning this only writes, where reset() would wait to read first.
constexpr std::optional<std::uint64_t> no_position;

TimeLimits current_limits(const FileOptions& options) {
  TimeLimits limits{.published = options.published};
  // The type's limit itself stands for every time beyond it.
  constexpr std::int64_t latest_ns = std::numeric_limits<std::int64_t>::max() - 1;
  const std::int64_t now_ns = wall_clock_ns();
  limits.latest_ns = now_ns + std::min(options.max_future_ns, latest_ns - now_ns);
  return limits;
}

// The consumer's core was the last to have this memory. The next group's part arrives while that is parsed.
template <class Record>
void claim_ahead(const Record* record) {
  const char* const ahead = reinterpret_cast<const char*>(record) + RowGroup::capacity * sizeof(Record);
  prefetch_for_write(ahead);
  prefetch_for_write(ahead + sizeof(Record) / 2);
}

// Converts a group column by column, then puts its rows together. A row's first fault is the one reported.
class RecordBuilder final : public RowSink {
 public:
  RecordBuilder(const Layout& layout, ParsedChunk& out)
      : layout_(layout),
        out_(out),
        text_(out.chunk.text()),
        time_parser_(layout.times),
        limits_(current_limits(layout.settings->options)),
        all_utf8_(simdjson::validate_utf8(text_.data(), text_.size())) {
    if (!layout.default_asset.empty()) default_asset_ = copy(layout.default_asset);
  }

  void add(const RowGroup& group) override {
    if (!all_utf8_) check_encoding(group);
    read_times(group);
    if (layout_.holds_bars) {
      for (const Field field : bar_prices) read_numbers(group, field);
      read_amounts(group);
      read_assets(group);
      append(group, out_.bars, [this](Cells cells, Bar& bar) { fill(bar, cells); });
    } else {
      if (may_hold(Field::price)) read_numbers(group, Field::price);
      read_amounts(group);
      if (may_hold(Field::trade_id)) read_ids(group);
      read_assets(group);
      append(group, out_.trades, [this](Cells cells, Trade& trade) { fill(trade, cells); });
    }
  }

  void reject(std::string_view row, std::string cause) override {
    std::string_view line = row;
    consume_prefix(line, byte_order_mark);
    const bool from_joined_files = line == layout_.header;
    if (!from_joined_files) out_.bad_rows.push_back({row, std::move(cause)});
  }

  void pass_over(std::string_view /*row*/) override { ++out_.skipped_messages; }

  // The records overwrite the last chunk's, which saves initialising them. This drops what is left of those.
  void finish() {
    out_.trades.resize(layout_.holds_bars ? 0 : count_);
    out_.bars.resize(layout_.holds_bars ? count_ : 0);
    out_.rows.resize(count_);
  }

 private:
  bool may_hold(Field field) const { return layout_.is_json() || layout_.positions[field].has_value(); }

  void check_encoding(const RowGroup& group) {
    for (std::size_t index = 0; index < group.size; ++index) {
      if (simdjson::validate_utf8(group.rows[index].data(), group.rows[index].size())) continue;
      fail(index, [] { return "the text is not UTF-8; save the file as UTF-8, or convert it with iconv"; });
    }
  }

  void read_times(const RowGroup& group) {
    const std::span times(times_.data(), group.size);
    if (may_hold(Field::date) && std::ranges::any_of(group.column(Field::date), is_present)) {
      for (std::size_t index = 0; index < times.size(); ++index)
        times[index] = parse_time(time_parser_, {&group, index});
    } else {
      time_parser_.parse_column(group.column(Field::time), times.data());
    }
    for (std::size_t index = 0; index < times.size(); ++index) {
      if (times[index].fault == TimeFault::none) continue;
      fail(index, [this, cells = Cells{&group, index}] {
        return explain_time(times_[cells.index].fault, cells[Field::date], cells[Field::time], layout_);
      });
    }
  }

  // An empty price or amount is absent. A bar needs all its prices.
  void read_numbers(const RowGroup& group, Field field) {
    RowGroup::Column<double>& values = numbers_[field];
    const bool has_mark = layout_.decimal_mark != DecimalMark::unsettled;
    const char mark = layout_.decimal_mark == DecimalMark::comma ? ',' : '.';
    if (has_mark && parse_short_numbers(group.column(field), mark, values.data())) return;

    for (std::size_t index = 0; index < group.size; ++index) {
      const std::string_view cell = group.columns[field][index];
      if (has_mark && !std::isnan(values[index])) continue;
      if (cell.empty() && (field == Field::price || field == Field::amount)) continue;
      const std::optional<double> value = parse_number(cell, layout_.decimal_mark);
      values[index] = value.value_or(0);
      if (!value) fail(index, [this, field, cell] { return explain_number(field, cell, layout_); });
    }
  }

  void read_amounts(const RowGroup& group) {
    if (!may_hold(Field::amount)) return;
    read_numbers(group, Field::amount);
    if (!layout_.settings->options.signed_amounts) return;
    for (double& amount : std::span(numbers_[Field::amount].data(), group.size)) amount = std::abs(amount);
  }

  void read_ids(const RowGroup& group) {
    for (std::size_t index = 0; index < group.size; ++index) {
      const std::string_view cell = group.columns[Field::trade_id][index];
      if (cell.empty()) continue;
      const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), ids_[index]);
      if (error == std::errc() && end == cell.data() + cell.size()) continue;
      fail(index, [cell] {
        return fmt::format("the trade id {} is not a whole number that fits in 64 bits", excerpt(cell));
      });
    }
  }

  [[gnu::noinline]] void read_assets(const RowGroup& group) {
    const ChunkAssets& known = out_.assets;
    std::size_t index = 0;
    for (const std::string_view cell : group.column(Field::asset)) {
      const std::string_view name = is_present(cell) ? cell : default_asset_;
      const std::uint32_t found = name.empty() ? ChunkAssets::none : known.find(name);
      assets_[index] = found != ChunkAssets::none ? found : add_asset(index, name);
      ++index;
    }
  }

  [[gnu::noinline]] std::uint32_t add_asset(std::size_t index, std::string_view name) {
    if (!name.empty() && name.size() <= max_asset_bytes) return out_.assets.add(name);
    fail(index, [name] {
      return name.empty()
                 ? "the asset is empty"
                 : fmt::format("the asset {} is longer than {} bytes", excerpt(name), max_asset_bytes);
    });
    return ChunkAssets::none;
  }

  template <class Record, class Make>
  [[gnu::noinline]] void append(const RowGroup& group, std::vector<Record>& records, Make make) {
    if (records.size() < count_ + group.size) records.resize(count_ + group.size);
    if (out_.rows.size() < count_ + group.size) out_.rows.resize(count_ + group.size);
    Record* next_record = &records[count_];
    ParsedChunk::RowBounds* next_row = &out_.rows[count_];
    const TimeLimits limits = limits_;
    const auto failed = std::exchange(failed_, {});
    for (std::size_t index = 0, size = group.size; index < size; ++index) {
      const std::string_view row = group.rows[index];
      if (failed[index]) [[unlikely]] {
        reject_failed(row, index);
        continue;
      }
      claim_ahead(next_record);
      make(Cells{&group, index}, *next_record);
      if (const Outcome outcome = check(*next_record, limits); outcome != Outcome::applied) [[unlikely]] {
        reject_checked(row, outcome);
        continue;
      }
      ++next_record;
      *next_row++ = {static_cast<std::uint32_t>(row.data() - text_.data()),
                     static_cast<std::uint32_t>(row.size())};
    }
    count_ = next_record - records.data();
  }

  // Member by member: g++ would clear a whole new Trade with `rep stos`, which costs 30 ns a row.
  void fill(Trade& trade, Cells cells) {
    const std::size_t index = cells.index;
    const auto if_given = [&](Field field, auto value) {
      return cells[field].empty() ? std::nullopt : std::optional(value);
    };
    trade.time_ns = times_[index].time_ns;
    trade.asset = {assets_[index]};
    trade.price = if_given(Field::price, numbers_[Field::price][index]);
    trade.amount = if_given(Field::amount, numbers_[Field::amount][index]);
    trade.user_id = keep(cells[Field::user_id]);
    trade.trade_id = if_given(Field::trade_id, ids_[index]);
    trade.position = no_position;
  }

  void fill(Bar& bar, Cells cells) {
    const std::size_t index = cells.index;
    bar.time_ns = times_[index].time_ns;
    bar.length_ns = bar_length_ns(assets_[index]);
    bar.asset = {assets_[index]};
    bar.open = numbers_[Field::open][index];
    bar.high = numbers_[Field::high][index];
    bar.low = numbers_[Field::low][index];
    bar.close = numbers_[Field::close][index];
    bar.volume = cells[Field::amount].empty() ? 0 : numbers_[Field::amount][index];
    bar.position = no_position;
  }

  std::int64_t bar_length_ns(std::uint32_t asset) {
    if (asset >= bar_lengths_ns_.size()) bar_lengths_ns_.resize(out_.assets.names().size());
    std::int64_t& length_ns = bar_lengths_ns_[asset];
    if (length_ns == 0) {
      const std::string_view name = out_.assets.names()[asset];
      const auto found = layout_.bar_lengths_ns.find(absl::string_view(name.data(), name.size()));
      length_ns = found != layout_.bar_lengths_ns.end() ? found->second : layout_.default_bar_length_ns;
    }
    return length_ns;
  }

  // These three keep the wording out of the loops over good rows.
  template <class Explain>
  [[gnu::noinline]] void fail(std::size_t index, Explain explain) {
    if (failed_[index]) return;
    failed_[index] = true;
    causes_.resize(RowGroup::capacity);
    causes_[index] = explain();
  }

  [[gnu::noinline]] void reject_failed(std::string_view row, std::size_t index) {
    reject(row, std::move(causes_[index]));
  }

  [[gnu::noinline]] void reject_checked(std::string_view row, Outcome outcome) {
    reject(row, explain_outcome(outcome));
  }

  // The cell, somewhere that lasts as long as the chunk.
  std::string_view keep(std::string_view cell) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(cell.data()) - reinterpret_cast<std::uintptr_t>(text_.data());
    if (offset < text_.size()) [[likely]]
      return cell;
    return cell.empty() ? std::string_view() : copy(cell);
  }

  [[gnu::noinline]] std::string_view copy(std::string_view cell) {
    auto* const bytes = static_cast<char*>(out_.unescaped_text.allocate(cell.size() + cell_padding_bytes, 1));
    return {bytes, cell.copy(bytes, cell.size())};
  }

  const Layout& layout_;
  ParsedChunk& out_;
  std::string_view text_;
  TimeParser time_parser_;
  TimeLimits limits_;
  bool all_utf8_;
  std::string_view default_asset_;
  std::vector<std::int64_t> bar_lengths_ns_;  // by asset; 0 until it is looked up
  std::size_t count_ = 0;                     // of records so far

  // Of the current group.
  RowGroup::Column<ParsedTime> times_;
  PerField<RowGroup::Column<double>> numbers_;
  RowGroup::Column<std::uint64_t> ids_{};
  RowGroup::Column<std::uint32_t> assets_{};
  std::bitset<RowGroup::capacity> failed_;
  std::vector<std::string> causes_;
};

}  // namespace

void ParsedChunk::prepare_for_reuse(const AssetNames& names) {
  const bool are_kept = names.size() <= chunk.text().size() / text_bytes_per_kept_asset;
  if (are_kept && !numbering.changes_nothing()) numbering.adopt(names, assets);
}

void ParsedChunk::parse(const Layout& layout) {
  // The next chunk mostly has the same assets. They are kept while that takes little memory beside the text.
  if (assets.names().size() > chunk.text().size() / text_bytes_per_kept_asset) {
    assets.clear();
    numbering.clear();
  }
  unescaped_text.release();
  bad_rows.clear();
  skipped_messages = 0;

  RecordBuilder builder(layout, *this);
  read_rows(chunk, layout, builder);
  builder.finish();
  if (layout.newest_first) {
    std::ranges::reverse(trades);
    std::ranges::reverse(bars);
    std::ranges::reverse(rows);
  }
  if (layout.has_positions) digest_records(*this);
}

}  // namespace tapeline::feeders
