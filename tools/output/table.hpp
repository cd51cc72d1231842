// Lines up cells for a terminal. Rows stream, so the widths are fixed by those seen before the first print.
#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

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

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Row after row.
  void add_cell(std::string cell) { cells_.push_back(std::move(cell)); }
  std::size_t waiting_cells() const { return cells_.size(); }

  // Prints the waiting rows, after the heading if they are the first.
  void print(fmt::memory_buffer& out, bool more_to_come);

 private:
  void lay_out(bool more_to_come);
  void hide_until_within(std::size_t room);
  bool is_all_null(std::size_t column) const;

  std::vector<Column> columns_;
  std::vector<std::string> cells_;
  bool has_heading_ = false;
};

}  // namespace tapeline::output
