// Splits a chunk into rows of cells. From here on, CSV and JSON Lines are the same.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feeders/files/chunk.hpp"
#include "feeders/files/fields.hpp"
#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

// Each cell is unquoted, and followed by cell_padding_bytes that can be read. It points into the chunk,
// or else lasts only for the call. A field that the row does not have is null, which differs from empty.
inline constexpr std::size_t cell_padding_bytes = 16;

inline bool is_present(std::string_view cell) { return cell.data() != nullptr; }

// Successive rows, column by column. One row's conversion is a long chain of dependent steps, but those
// of a column's cells overlap, or share a vector.
struct RowGroup {
  static constexpr std::size_t capacity = 64;
  template <class Value>
  using Column = std::array<Value, capacity>;

  std::size_t size = 0;
  Column<std::string_view> rows;
  PerField<Column<std::string_view>> columns;

  std::span<const std::string_view> column(Field field) const { return {columns[field].data(), size}; }
};

// One row's cells, where they are.
struct Cells {
  const RowGroup* group;
  std::size_t index;

  std::string_view operator[](Field field) const { return group->columns[field][index]; }
  std::string_view row() const { return group->rows[index]; }
};

inline ParsedTime parse_time(TimeParser& parser, Cells cells) {
  if (!is_present(cells[Field::date])) return parser.parse(cells[Field::time]);
  if (!is_present(cells[Field::time])) return parser.parse(cells[Field::date]);
  return parser.parse(cells[Field::date], cells[Field::time]);
}

// Each `row` is a part of the chunk, without its line end. Rows come in order, and empty ones not at all.
class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual void add(const RowGroup& group) = 0;
  virtual void reject(std::string_view row, std::string cause) = 0;
  // A message that is neither a trade nor a bar.
  virtual void pass_over(std::string_view row) = 0;
};

void read_csv_rows(const Chunk& chunk, const Layout& layout, RowSink& sink);

// Throws Error where the nesting is over the limit.
void read_json_rows(const Chunk& chunk, const Layout& layout, RowSink& sink);

inline void read_rows(const Chunk& chunk, const Layout& layout, RowSink& sink) {
  (layout.is_json() ? read_json_rows : read_csv_rows)(chunk, layout, sink);
}

// The cells of one line, unquoted. None if a quote is left open.
std::vector<std::string> split_csv_line(std::string_view line, char separator);

}  // namespace tapeline::feeders
