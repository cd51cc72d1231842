#include "tools/output/table.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include <tapeline/text.hpp>

#include "tools/output/console.hpp"

namespace tapeline::output {
namespace {

constexpr std::size_t gap = 2;

// fmt pads by display width, so what it adds tells how wide the text is.
std::size_t display_width(std::string_view text) {
  const std::size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

void append_indented(TextBuffer& line, std::size_t spaces, std::string_view text) {
  constexpr std::size_t usual_spaces = 16;  // one store, with no call
  char* const out = line.room(spaces + usual_spaces + text.size());
  std::memset(out, ' ', usual_spaces);
  if (spaces > usual_spaces) std::memset(out, ' ', spaces);
  detail::copy_short(out + spaces, text.data(), text.size());
  line.end_at(out + spaces + text.size());
}

}  // namespace

void Table::split(std::string_view cells) {
  unsigned char all_bits = 0;
  for (const char byte : cells) all_bits |= static_cast<unsigned char>(byte);
  const bool is_ascii = all_bits < 0x80;
  cells_.clear();
  while (!cells.empty()) {
    const std::string_view text(cells.data(), cells.find(cell_end));
    Cell& cell = cells_.emplace_back();
    cell.text = text;
    const bool is_narrow =
        is_ascii || std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    cell.width = is_narrow ? text.size() : display_width(text);
    cells.remove_prefix(text.size() + 1);
  }
}

void Table::lay_out(bool more_to_come) {
  const bool rows_tell_the_widths = !more_to_come || cells_.size() >= 100 * columns_.size();
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    Column& column = columns_[index];
    column.width = std::max(rows_tell_the_widths ? 0 : column.width, column.name.size());
    for (std::size_t cell = index; cell < cells_.size(); cell += columns_.size()) {
      column.width = std::max(column.width, cells_[cell].width);
    }
  }
  if (const auto room = terminal_columns()) hide_until_within(*room);
  auto place = cells_.begin();
  for (const Column& column : columns_) place = cells_.insert(place, {column.name, column.name.size()}) + 1;
}

void Table::hide_until_within(std::size_t room) {
  std::size_t width = 0;
  std::vector<std::size_t> candidates;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    width += columns_[index].width + (index == 0 ? 0 : gap);
    if (columns_[index].dispensability != 0) candidates.push_back(index);
  }
  std::ranges::sort(candidates, std::greater(), [&](std::size_t index) {
    return std::pair(is_all_null(index), columns_[index].dispensability);
  });
  std::vector<std::string_view> names;
  for (auto index = candidates.begin(); index != candidates.end() && width > room; ++index) {
    columns_[*index].hidden = true;
    width -= columns_[*index].width + gap;
    names.emplace_back(columns_[*index].name);
  }
  if (!names.empty()) note(fmt::format("no room for {}; --format csv shows all", fmt::join(names, ", ")));
}

bool Table::is_all_null(std::size_t column) const {
  for (std::size_t cell = column; cell < cells_.size(); cell += columns_.size()) {
    if (cells_[cell].text != null_cell) return false;
  }
  return true;
}

std::string_view Table::print(std::string_view cells, bool more_to_come) {
  split(cells);
  lines_.clear();
  if (!std::exchange(has_heading_, true)) lay_out(more_to_come);
  for (auto cell = cells_.begin(); cell != cells_.end();) {
    // A cell that is too wide pushes its neighbours only until there is slack to take that up.
    std::size_t position = 0;
    std::size_t column_start = 0;
    for (const Column& column : columns_) {
      if (column.hidden) {
        ++cell;
        continue;
      }
      const std::size_t width = cell->width;
      const std::size_t wanted =
          column_start + (column.to_right ? column.width - std::min(width, column.width) : 0);
      const std::size_t start = std::max(wanted, column_start == 0 ? 0 : position + 1);
      append_indented(lines_, start - position, cell++->text);
      position = start + width;
      column_start += column.width + gap;
    }
    lines_.append("\n");
  }
  return lines_.view();
}

}  // namespace tapeline::output
