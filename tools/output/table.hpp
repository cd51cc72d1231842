// Lines up cells for a terminal. Rows stream, so the widths are fixed by those seen before the first print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/output/text_buffer.hpp"

namespace tapeline::output {

class Table {
 public:
  struct Column {
    std::string name;
    std::size_t width = 0;  // the least that it should have
    bool to_right = false;
    std::size_t dispensability = 0;  // the highest goes first where there is no room; 0 never does
    bool hidden = false;
  };

  static constexpr std::string_view null_cell = "-";
  static constexpr char cell_end = '\t';  // which a cell holds only escaped

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Takes whole rows, with `cell_end` after each cell. Returns their lines, after the heading if they are the
  // first. These last until the next call.
  std::string_view print(std::string_view cells, bool more_to_come);

 private:
  struct Cell {
    std::string_view text;
    std::size_t width;  // on a terminal
  };

  void split(std::string_view cells);
  void lay_out(bool more_to_come);
  void hide_until_within(std::size_t room);
  bool is_all_null(std::size_t column) const;

  std::vector<Column> columns_;
  std::vector<Cell> cells_;
  TextBuffer lines_;
  bool has_heading_ = false;
};

}  // namespace tapeline::output
