#include <algorithm>
#include <forward_list>
#include <span>

#include <fmt/core.h>

#include "feeders/files/rows.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

// Holds the cells in which a quote was doubled.
using Unescaped = std::forward_list<std::string>;

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

std::string_view unquote(std::string_view cell, bool keep_spaces, Unescaped& unescaped) {
  const std::string_view trimmed = is_quoted(cell) ? cell : trim(cell);
  if (!is_quoted(trimmed)) return keep_spaces ? cell : trimmed;
  const std::string_view inner = trimmed.substr(1, trimmed.size() - 2);
  if (!contains(inner, '"')) return inner;

  std::string& scratch = unescaped.emplace_front();
  for (std::size_t index = 0; index < inner.size(); ++index) {
    scratch += inner[index];
    if (inner.substr(index).starts_with(R"("")")) ++index;
  }
  const std::size_t size = scratch.size();
  scratch.append(cell_padding_bytes, '\0');
  return {scratch.data(), size};
}

struct Row {
  const char* chunk;
  std::uint32_t begin;
  std::span<const std::uint32_t> cell_ends;

  std::string_view text() const { return {chunk + begin, chunk + cell_ends.back()}; }
  std::string_view cell(std::size_t position) const {
    return {chunk + (position == 0 ? begin : cell_ends[position - 1] + 1), chunk + cell_ends[position]};
  }
};

class CsvRows {
 public:
  CsvRows(std::string_view text, const Layout& layout, RowSink& sink)
      : text_(text), layout_(layout), sink_(sink) {}

  void read() {
    thread_local CsvScanner scanner;
    ends_ = scanner.scan(text_, layout_.separator);
    std::uint32_t begin = 0;
    std::uint32_t first_cell = 0;
    for (const std::uint32_t end_cell : ends_.rows) {
      const Row row{text_.data(), begin, ends_.cells.subspan(first_cell, end_cell - first_cell)};
      if (row.cell_ends.back() != begin) read(row);
      begin = row.cell_ends.back() + 1;
      first_cell = end_cell;
    }
    flush();
    if (begin < text_.size())
      sink_.reject(text_.substr(begin, text_.size() - 1 - begin), "a quote is never closed");
  }

 private:
  void read(const Row& row) {
    const bool is_usual = row.cell_ends.size() == layout_.most_cells && plainly_has_value(row.text());
    if (!is_usual && !has_usable_width(row)) [[unlikely]]
      return;
    const std::size_t index = group_.size++;
    group_.rows[index] = row.text();
    cell_ends_[index] = row.cell_ends.data();
    if (index + 1 == RowGroup::capacity) flush();
  }

  // Rules out a row of empty cells without unquoting them.
  bool plainly_has_value(std::string_view row) const {
    const auto is_value = [&](char byte) { return is_ordinary(byte) && byte != layout_.separator; };
    return is_value(row.front()) || std::ranges::any_of(row, is_value);
  }

  [[gnu::noinline]] void flush() {
    if (group_.size == 0) return;
    for (const Field field : all_fields) {
      if (const auto position = layout_.positions[field]) cut_column(field, *position);
    }
    sink_.add(group_);
    group_.size = 0;
    unescaped_.clear();
  }

  void cut_column(Field field, std::size_t position) {
    const char* const text = text_.data();
    const std::span cells(group_.columns[field].data(), group_.size);
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::uint32_t* const end = cell_ends_[index] + position;
      cells[index] = {position == 0 ? group_.rows[index].data() : text + end[-1] + 1, text + *end};
    }
    if (ends_.all_bare) return;
    for (std::string_view& cell : cells) {
      if (!cell.empty() && !(is_ordinary(cell.front()) && is_ordinary(cell.back())))
        cell = clean(field, cell);
    }
  }

  std::string_view clean(Field field, std::string_view cell) {
    // A quote within a time or a number is an error whether it is doubled or not.
    const bool is_text = field == Field::asset || field == Field::user_id;
    if (!is_text && is_quoted(cell)) return cell.substr(1, cell.size() - 2);
    return unquote(cell, field == Field::user_id && !layout_.padded, unescaped_);
  }

  // With a cell too many or too few, the others may be in the wrong columns.
  [[gnu::noinline]] bool has_usable_width(Row row) {
    const std::size_t used = count_to_last_value(row);
    if (used == 0) return false;
    if (row.cell_ends.size() >= layout_.fewest_cells && used <= layout_.most_cells) return true;
    const bool too_many = used > layout_.most_cells;
    flush();
    sink_.reject(row.text(),
                 fmt::format("the row should have {} cells, not {}",
                             too_many ? layout_.most_cells : layout_.fewest_cells, row.cell_ends.size()));
    return false;
  }

  static std::size_t count_to_last_value(const Row& row) {
    Unescaped unescaped;
    std::size_t count = row.cell_ends.size();
    while (count > 0 && unquote(row.cell(count - 1), false, unescaped).empty()) --count;
    return count;
  }

  std::string_view text_;
  const Layout& layout_;
  RowSink& sink_;
  CsvScanner::Ends ends_;

  RowGroup group_;
  RowGroup::Column<const std::uint32_t*> cell_ends_{};  // of each row
  Unescaped unescaped_;
};

}  // namespace

void read_csv_rows(const Chunk& chunk, const Layout& layout, RowSink& sink) {
  CsvRows(chunk.text(), layout, sink).read();
}

std::vector<std::string> split_csv_line(std::string_view line, char separator) {
  Chunk chunk(line);
  chunk.append("\n");
  CsvScanner scanner;
  const CsvScanner::Ends ends = scanner.scan(chunk.text(), separator);
  std::vector<std::string> cells;
  if (ends.rows.empty()) return cells;
  const Row row{chunk.text().data(), 0, ends.cells};
  Unescaped unescaped;
  for (std::size_t position = 0; position < ends.cells.size(); ++position) {
    cells.emplace_back(unquote(row.cell(position), false, unescaped));
  }
  return cells;
}

}  // namespace tapeline::feeders
