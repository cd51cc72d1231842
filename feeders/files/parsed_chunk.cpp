#include "feeders/files/parsed_chunk.hpp"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>

#include <fmt/core.h>

#include "feeders/files/causes.hpp"
#include "feeders/files/rows.hpp"
#include "ipc/clock.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::feeders {
namespace {

TimeLimits current_limits(const FileOptions& options) {
  TimeLimits limits{.published = options.published};
  // The type's limit itself stands for every time beyond it.
  constexpr std::int64_t latest_ns = std::numeric_limits<std::int64_t>::max() - 1;
  const std::int64_t now_ns = wall_clock_ns();
  limits.latest_ns = now_ns + std::min(options.max_future_ns, latest_ns - now_ns);
  return limits;
}

// Each step of a conversion returns false once it has set `cause_`.
class RecordBuilder final : public RowSink {
 public:
  RecordBuilder(const Layout& layout, ParsedChunk& out)
      : layout_(layout),
        out_(out),
        text_(out.chunk.text()),
        times_(layout.times),
        limits_(current_limits(layout.settings->options)),
        decimal_mark_(layout.decimal_mark == DecimalMark::comma ? ',' : '.'),
        has_mark_(layout.decimal_mark != DecimalMark::unsettled),
        all_utf8_(simdjson::validate_utf8(text_.data(), text_.size())) {
    if (!layout.default_asset.empty()) default_asset_ = copy(layout.default_asset);
  }

  void add(std::string_view row, const Cells& cells) override {
    if (!all_utf8_ && !simdjson::validate_utf8(row.data(), row.size())) [[unlikely]] {
      return reject(row, "the text is not UTF-8; save the file as UTF-8, or convert it with iconv");
    }
    if (layout_.holds_bars ? append(out_.bars, cells) : append(out_.trades, cells)) [[likely]] {
      out_.rows.push_back(
          {static_cast<std::uint32_t>(row.data() - text_.data()), static_cast<std::uint32_t>(row.size())});
    } else {
      reject(row, std::move(cause_));
    }
  }

  void reject(std::string_view row, std::string cause) override {
    std::string_view line = row;
    consume_prefix(line, byte_order_mark);
    const bool from_joined_files = line == layout_.header;
    if (!from_joined_files) out_.bad_rows.push_back({row, std::move(cause)});
  }

  void pass_over(std::string_view /*row*/) override { ++out_.skipped_messages; }

 private:
  template <class Record>
  bool append(std::vector<Record>& records, const Cells& cells) {
    if (convert(cells, records.emplace_back())) return true;
    records.pop_back();
    return false;
  }

  bool convert(const Cells& cells, Trade& trade) {
    if (!read_time(cells, trade.time_ns)) return false;
    if (!cells[Field::price].empty() && !read_number(cells, Field::price, trade.price.emplace()))
      return false;
    if (!cells[Field::amount].empty() && !read_amount(cells, trade.amount.emplace())) return false;
    if (!cells[Field::trade_id].empty() && !read_id(cells[Field::trade_id], trade.trade_id.emplace()))
      return false;
    if (!cells[Field::user_id].empty()) trade.user_id = keep(cells[Field::user_id]);
    return read_asset(cells, trade.asset) && passes(check(trade, limits_));
  }

  bool convert(const Cells& cells, Bar& bar) {
    const bool readable =
        read_time(cells, bar.time_ns) && read_number(cells, Field::open, bar.open) &&
        read_number(cells, Field::high, bar.high) && read_number(cells, Field::low, bar.low) &&
        read_number(cells, Field::close, bar.close) &&
        (cells[Field::amount].empty() || read_amount(cells, bar.volume)) && read_asset(cells, bar.asset);
    if (!readable) return false;
    bar.length_ns = bar_lengths_ns_[bar.asset.index];
    return passes(check(bar, limits_));
  }

  bool read_time(const Cells& cells, std::int64_t& time_ns) {
    const ParsedTime parsed = parse_time(times_, cells);
    time_ns = parsed.time_ns;
    return parsed.fault == TimeFault::none ||
           fail([&] { return explain_time(parsed.fault, cells[Field::date], cells[Field::time], layout_); });
  }

  bool read_number(const Cells& cells, Field field, double& value) {
    if (has_mark_ && parse_short_number(cells[field], decimal_mark_, value)) return true;
    const std::optional<double> parsed = parse_number(cells[field], layout_.decimal_mark);
    value = parsed.value_or(0);
    return parsed || fail([&] { return explain_number(field, cells[field], layout_); });
  }

  bool read_amount(const Cells& cells, double& amount) {
    if (!read_number(cells, Field::amount, amount)) return false;
    if (layout_.settings->options.signed_amounts) amount = std::abs(amount);
    return true;
  }

  bool read_id(std::string_view cell, std::uint64_t& id) {
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), id);
    return (error == std::errc() && end == cell.data() + cell.size()) || fail([&] {
             return fmt::format("the trade id {} is not a whole number that fits in 64 bits", excerpt(cell));
           });
  }

  bool read_asset(const Cells& cells, Asset& asset) {
    const std::string_view name = is_present(cells[Field::asset]) ? cells[Field::asset] : default_asset_;
    if (name.empty()) return fail([] { return "the asset is empty"; });
    if (const auto index = out_.assets.find(name)) [[likely]] {
      asset.index = *index;
      return true;
    }
    return add_asset(name, asset);
  }

  [[gnu::noinline]] bool add_asset(std::string_view name, Asset& asset) {
    if (name.size() > max_asset_bytes) {
      return fail([&] {
        return fmt::format("the asset {} is longer than {} bytes", excerpt(name), max_asset_bytes);
      });
    }
    asset.index = out_.assets.add(keep(name));
    if (layout_.holds_bars) {
      const auto found = layout_.bar_lengths_ns.find(absl::string_view(name.data(), name.size()));
      bar_lengths_ns_.push_back(found != layout_.bar_lengths_ns.end() ? found->second
                                                                      : layout_.default_bar_length_ns);
    }
    return true;
  }

  bool passes(Outcome outcome) {
    return outcome == Outcome::applied || fail([&] {
             const bool has_remedy = outcome == Outcome::negative_amount;
             return fmt::format("{}{}", describe(outcome),
                                has_remedy ? "; if the sign is the side, give --signed-amounts" : "");
           });
  }

  // Keeps the wording out of the loop over good rows.
  template <class Explain>
  [[gnu::cold, gnu::noinline]] bool fail(Explain explain) {
    cause_ = explain();
    return false;
  }

  // The cell, somewhere that lasts as long as the chunk.
  std::string_view keep(std::string_view cell) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(cell.data()) - reinterpret_cast<std::uintptr_t>(text_.data());
    return offset < text_.size() ? cell : copy(cell);
  }

  [[gnu::noinline]] std::string_view copy(std::string_view cell) {
    auto* const bytes = static_cast<char*>(out_.unescaped_text.allocate(cell.size() + cell_padding_bytes, 1));
    return {bytes, cell.copy(bytes, cell.size())};
  }

  const Layout& layout_;
  ParsedChunk& out_;
  std::string_view text_;
  TimeParser times_;
  TimeLimits limits_;
  char decimal_mark_;
  bool has_mark_;
  bool all_utf8_;
  std::string_view default_asset_;
  std::vector<std::int64_t> bar_lengths_ns_;  // by asset
  std::string cause_;
};

}  // namespace

void ParsedChunk::parse(const Layout& layout) {
  trades.clear();
  bars.clear();
  rows.clear();
  assets.clear();
  unescaped_text.release();
  bad_rows.clear();
  skipped_messages = 0;

  RecordBuilder builder(layout, *this);
  read_rows(chunk, layout, builder);
  if (layout.newest_first) {
    std::ranges::reverse(trades);
    std::ranges::reverse(bars);
    std::ranges::reverse(rows);
  }
}

}  // namespace tapeline::feeders
