// Splits a chunk into rows of cells. From here on, CSV and JSON Lines are the same.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "feeders/files/chunk.hpp"
#include "feeders/files/fields.hpp"
#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

// Each cell is unquoted, and followed by cell_padding_bytes that can be read. It points into the chunk,
// or else lasts only for the call. A field that the row does not have is null, which differs from empty.
using Cells = PerField<std::string_view>;

inline constexpr std::size_t cell_padding_bytes = 16;

inline bool is_present(std::string_view cell) { return cell.data() != nullptr; }

inline ParsedTime parse_time(TimeParser& parser, const Cells& cells) {
  if (!is_present(cells[Field::date])) return parser.parse(cells[Field::time]);
  if (!is_present(cells[Field::time])) return parser.parse(cells[Field::date]);
  return parser.parse(cells[Field::date], cells[Field::time]);
}

// Each `row` is a part of the chunk, without its line end. Empty rows are not passed on.
class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual void add(std::string_view row, const Cells& cells) = 0;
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
