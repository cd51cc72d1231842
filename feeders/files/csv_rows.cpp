#include <span>

#include <fmt/core.h>

#include "feeders/files/rows.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

// Uses `scratch` only where a quote is doubled.
std::string_view unquote(std::string_view cell, bool keep_spaces, std::string& scratch) {
  const std::string_view trimmed = is_quoted(cell) ? cell : trim(cell);
  if (!is_quoted(trimmed)) return keep_spaces ? cell : trimmed;
  const std::string_view inner = trimmed.substr(1, trimmed.size() - 2);
  if (!contains(inner, '"')) return inner;

  scratch.clear();
  for (std::size_t index = 0; index < inner.size(); ++index) {
    scratch += inner[index];
    if (inner.substr(index).starts_with(R"("")")) ++index;
  }
  const std::size_t size = scratch.size();
  scratch.append(cell_padding_bytes, '\0');
  return {scratch.data(), size};
}

// Spaces and quotes sort below '#', and so do the bytes of a no-break space when they are signed.
bool is_ordinary(char byte) { return static_cast<signed char>(byte) >= '#'; }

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
  CsvRows(const Layout& layout, RowSink& sink) : layout_(layout), sink_(sink) {
    for (const Field field : all_fields) {
      if (const auto position = layout.positions[field]) columns_.push_back({field, *position});
    }
  }

  void read(std::string_view text) {
    thread_local CsvScanner scanner;
    const CsvScanner::Ends ends = scanner.scan(text, layout_.separator);
    std::uint32_t begin = 0;
    std::uint32_t first_cell = 0;
    for (const std::uint32_t end_cell : ends.rows) {
      const Row row{text.data(), begin, ends.cells.subspan(first_cell, end_cell - first_cell)};
      if (row.cell_ends.back() != begin) read(row);
      begin = row.cell_ends.back() + 1;
      first_cell = end_cell;
    }
    if (begin < text.size())
      sink_.reject(text.substr(begin, text.size() - 1 - begin), "a quote is never closed");
  }

 private:
  struct Column {
    Field field;
    std::size_t position;
  };

  void read(const Row& row) {
    if (row.cell_ends.size() != layout_.most_cells && !has_usable_width(row)) [[unlikely]]
      return;
    std::size_t total_bytes = 0;
    for (const auto [field, position] : columns_) {
      std::string_view cell = row.cell(position);
      if (!cell.empty() && !(is_ordinary(cell.front()) && is_ordinary(cell.back()))) {
        cell = clean(field, cell);
      }
      cells_[field] = cell;
      total_bytes += cell.size();
    }
    if (total_bytes <= columns_.size() && count_to_last_value(row) == 0) [[unlikely]]
      return;
    sink_.add(row.text(), cells_);
  }

  std::string_view clean(Field field, std::string_view cell) {
    // A quote within a time or a number is an error whether it is doubled or not.
    const bool is_text = field == Field::asset || field == Field::user_id;
    if (!is_text && is_quoted(cell)) return cell.substr(1, cell.size() - 2);
    return unquote(cell, field == Field::user_id && !layout_.padded, scratch_[field]);
  }

  // With a cell too many or too few, the others may be in the wrong columns.
  bool has_usable_width(const Row& row) {
    const std::size_t used = count_to_last_value(row);
    if (used == 0) return false;
    if (row.cell_ends.size() >= layout_.fewest_cells && used <= layout_.most_cells) return true;
    const bool too_many = used > layout_.most_cells;
    sink_.reject(row.text(),
                 fmt::format("the row should have {} cells, not {}",
                             too_many ? layout_.most_cells : layout_.fewest_cells, row.cell_ends.size()));
    return false;
  }

  static std::size_t count_to_last_value(const Row& row) {
    std::string scratch;
    std::size_t count = row.cell_ends.size();
    while (count > 0 && unquote(row.cell(count - 1), false, scratch).empty()) --count;
    return count;
  }

  const Layout& layout_;
  RowSink& sink_;
  std::vector<Column> columns_;
  Cells cells_;
  PerField<std::string> scratch_;
};

}  // namespace

void read_csv_rows(const Chunk& chunk, const Layout& layout, RowSink& sink) {
  CsvRows(layout, sink).read(chunk.text());
}

std::vector<std::string> split_csv_line(std::string_view line, char separator) {
  Chunk chunk(line);
  chunk.append("\n");
  CsvScanner scanner;
  const CsvScanner::Ends ends = scanner.scan(chunk.text(), separator);
  std::vector<std::string> cells;
  if (ends.rows.empty()) return cells;
  const Row row{chunk.text().data(), 0, ends.cells};
  std::string scratch;
  for (std::size_t position = 0; position < ends.cells.size(); ++position) {
    cells.emplace_back(unquote(row.cell(position), false, scratch));
  }
  return cells;
}

}  // namespace tapeline::feeders
