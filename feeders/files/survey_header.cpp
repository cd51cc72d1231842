#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/causes.hpp"
#include "feeders/files/rows.hpp"
#include "feeders/files/survey.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

using Line = std::vector<std::string>;

// The comma is last, since it also occurs in the numbers and titles of the others' files.
constexpr std::string_view separators = "\t;|,";
constexpr int most_titles = 100;
constexpr int most_titles_like_data = 5;

// In a shape, each letter is a cell: a whole number, a decimal (which may be a bad one), an epoch time, or
// true or false.
struct KnownFile {
  std::string_view shape;
  std::string_view columns;
};

constexpr auto binance_files = std::to_array<KnownFile>({
    {"wdddtbb", "_,price,amount,_,time"},                 // spot trades
    {"wdddtb", "_,price,amount,_,time"},                  // futures trades
    {"wddwwtbb", "_,price,amount,_,_,time"},              // spot aggTrades
    {"wddwwtb", "_,price,amount,_,_,time"},               // futures aggTrades
    {"tdddddtdwddd", "time,open,high,low,close,volume"},  // klines
});

bool is_number(std::string_view cell) {
  return parse_number(cell, DecimalMark::point) || parse_number(cell, DecimalMark::comma);
}

bool is_time(std::string_view cell, const Layout& layout) {
  return TimeParser(layout.times).parse(cell).fault != TimeFault::unreadable;
}

bool fits_shape(const std::string& cell, char letter) {
  const bool is_whole = !cell.empty() && std::ranges::all_of(cell, is_digit);
  if (letter == 'w') return is_whole;
  if (letter == 't') return is_whole && (cell.size() == 13 || cell.size() == 16);
  if (letter == 'b') return normalize_name(cell) == "true" || normalize_name(cell) == "false";
  return true;
}

bool starts_json(std::string_view line) {
  line = trim(line);
  if (!consume_prefix(line, "[")) return line.starts_with('{');
  return line.empty() || line.starts_with('{') || line.starts_with('[');
}

PerField<bool> supplied_by(const Positions& positions) {
  PerField<bool> supplies;
  for (const Field field : all_fields) supplies[field] = positions[field].has_value();
  return supplies;
}

// Nasdaq calls it Close/Last, and Investing.com Price.
std::string_view likely_close(const Line& names) {
  for (const std::string_view start : {"close", "last", "price"}) {
    for (const std::string& name : names) {
      if (normalize_name(name).starts_with(start)) return trim(name);
    }
  }
  return "NAME";
}

// Looks at one line after another, until one is the header or the first row.
class HeaderSearch {
 public:
  HeaderSearch(ChunkReader& reader, Layout& layout)
      : reader_(reader), layout_(layout), columns_(layout.settings->columns) {}

  bool run() {
    int titles = 0;
    for (; titles < most_titles && lines_like_data_ < most_titles_like_data; reader_.skip_line()) {
      const auto line = reader_.peek_line();
      if (!line) break;
      if (trim(*line).empty()) continue;
      if (starts_json(*line)) return accept_json();
      if (columns_.by_position() ? try_positions(*line) : try_header(*line) || try_binance(*line))
        return true;
      if (titles++ == 0) first_line_ = excerpt(*line);
    }
    if (titles == 0) return false;
    throw Error(fmt::format("{}: {}", layout_.name, explain_failure()));
  }

 private:
  bool accept_json() const {
    if (!columns_.by_position()) return true;
    throw UsageError(fmt::format(
        "{}: JSON has no positions; give --columns paths, such as time=data.T,price=data.p", layout_.name));
  }

  bool try_header(std::string_view line) {
    for (const char separator : separators) {
      Line names = split_csv_line(line, separator);
      const Positions positions = find_columns(names);
      if (!is_complete(positions, names, line)) continue;

      const std::size_t width = names.size();
      while (names.back().empty()) names.pop_back();
      accept(separator, positions, names.size(), width);
      refuse_twins(names);
      layout_.header = line;
      layout_.padded = line.find(std::string{separator, ' '}) != std::string_view::npos;
      reader_.skip_line();
      return true;
    }
    return false;
  }

  Positions find_columns(const Line& names) const {
    Positions positions;
    for (const Field field : all_fields) {
      if (columns_.is_named(field)) positions[field] = find_name(names, columns_.names[field]);
    }
    const Positions named = positions;
    PerField<std::size_t> ranks;
    for (std::size_t position = 0; position < names.size(); ++position) {
      const auto usual = find_usual_name(names[position]);
      if (!usual || columns_.is_named(usual->field) || std::ranges::count(named.values, position) != 0)
        continue;
      if (positions[usual->field] && ranks[usual->field] <= usual->rank) continue;
      positions[usual->field] = position;
      ranks[usual->field] = usual->rank;
    }
    return positions;
  }

  static std::optional<std::size_t> find_name(const Line& names, const std::string& wanted) {
    auto found = std::ranges::find(names, wanted);
    if (found == names.end()) found = std::ranges::find(names, normalize_name(wanted), normalize_name);
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
  }

  // Remembers what the most promising line lacked, in case no line is complete.
  bool is_complete(const Positions& positions, const Line& names, std::string_view line) {
    const std::string lack = find_lack(positions, names);
    const auto found =
        std::ranges::count_if(all_fields, [&](Field field) { return positions[field].has_value(); });
    if (!lack.empty() && found > most_found_) {
      most_found_ = found;
      complaint_ = fmt::format("the header {} has {}", excerpt(line), lack);
    }
    return lack.empty();
  }

  std::string find_lack(const Positions& positions, const Line& names) const {
    const auto has = [&](Field field) { return positions[field].has_value(); };
    for (const Field field : all_fields) {
      if (!columns_.is_named(field) || has(field)) continue;
      return fmt::format("no column {}, which --columns names", excerpt(columns_.names[field]));
    }
    if (!has(Field::time) && !has(Field::date)) return "no time column; name it with --columns time=NAME";
    if (std::ranges::all_of(bar_prices, has)) return "";
    std::string partial_bar = explain_partial_bar(supplied_by(positions), columns_, likely_close(names));
    if (!partial_bar.empty()) return partial_bar;
    if (std::ranges::any_of(bar_prices, [&](Field field) { return columns_.is_named(field); })) {
      return "not all of open, high, low and close; name them with --columns";
    }
    if (has(Field::price) || has(Field::amount)) return "";
    return "no price or amount column; name them with --columns price=NAME,amount=NAME";
  }

  void refuse_twins(const Line& names) const {
    for (const Field field : all_fields) {
      const auto position = layout_.positions[field];
      if (!position) continue;
      const std::string& name = names[*position];
      const auto count = columns_.is_named(field)
                             ? std::ranges::count(names, name)
                             : std::ranges::count(names, normalize_name(name), normalize_name);
      if (count == 1) continue;
      throw Error(
          fmt::format("{}:{}: {} columns are called {}; choose by position, as in --columns time,_,price",
                      layout_.name, reader_.line_number(), count, excerpt(name)));
    }
  }

  // Only the first line of data may decide, or a damaged first row would pass for a title.
  bool try_binance(std::string_view line) {
    for (const char separator : separators) {
      Line cells = split_csv_line(line, separator);
      while (!cells.empty() && cells.back().empty()) cells.pop_back();
      const auto is_value = [&](const std::string& cell) {
        return is_number(cell) || is_time(cell, layout_);
      };
      if (std::ranges::count_if(cells, is_value) < 2) continue;
      if (lines_like_data_++ != 0 || !layout_.settings->options.columns.empty()) return false;
      for (const auto& [shape, columns] : binance_files) {
        if (!std::ranges::equal(cells, shape, fits_shape)) continue;
        accept(separator, parse_columns(columns).positions, cells.size(), cells.size());
        return true;
      }
      return false;
    }
    return false;
  }

  // One cell that fits is enough: the row may be a bad one, but it is no title.
  bool try_positions(std::string_view line) {
    std::ptrdiff_t best_fit = 0;
    for (const char separator : separators) {
      const Line cells = split_csv_line(line, separator);
      const auto fit = std::ranges::count_if(all_fields, [&](Field field) { return fits(cells, field); });
      if (cells.size() < 2 || fit <= best_fit) continue;
      best_fit = fit;
      const std::size_t count = columns_.position_count;
      accept(separator, columns_.positions, count, std::max(count, cells.size()));
    }
    return best_fit != 0;
  }

  bool fits(const Line& cells, Field field) const {
    const auto position = columns_.positions[field];
    if (!position || *position >= cells.size()) return false;
    if (field == Field::time || field == Field::date) return is_time(cells[*position], layout_);
    return std::ranges::count(number_fields, field) != 0 && is_number(cells[*position]);
  }

  void accept(char separator, const Positions& positions, std::size_t fewest_cells, std::size_t most_cells) {
    layout_.separator = separator;
    layout_.positions = positions;
    layout_.fewest_cells = fewest_cells;
    layout_.most_cells = most_cells;
    layout_.supplies = supplied_by(positions);
    layout_.holds_bars = makes_bars(layout_.supplies, columns_);

    // What the kind of record does not use is ignored, like any other column.
    static constexpr std::array trade_only{Field::price, Field::user_id, Field::trade_id};
    for (const Field field : layout_.holds_bars ? std::span<const Field>(trade_only) : bar_prices) {
      layout_.positions[field].reset();
    }
  }

  std::string explain_failure() const {
    if (columns_.by_position())
      return fmt::format("no row fits --columns; the first line is {}", first_line_);
    if (!complaint_.empty()) return complaint_;
    return fmt::format(
        "no header names the columns (the first line is {}); give --columns by position, such as "
        "time,price,amount, or by name, such as time=NAME,price=NAME",
        first_line_);
  }

  ChunkReader& reader_;
  Layout& layout_;
  const ColumnChoice& columns_;
  int lines_like_data_ = 0;
  std::string first_line_;
  std::string complaint_;
  std::ptrdiff_t most_found_ = 0;
};

}  // namespace

bool survey_header(ChunkReader& reader, Layout& layout) {
  if (!HeaderSearch(reader, layout).run()) return false;
  layout.lines_before_rows = reader.line_number() - 1;
  reader.start_rows(layout.separator);
  return true;
}

}  // namespace tapeline::feeders
