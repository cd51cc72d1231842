#include "tools/output/table.hpp"

#include <algorithm>
#include <utility>

namespace tapeline::output {
namespace {

// fmt pads by display width, so what it adds tells how wide the text is.
std::size_t display_width(const std::string& text) {
  const std::size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

}  // namespace

void Table::print(fmt::memory_buffer& out) {
  if (!std::exchange(has_heading_, true)) {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      cells_.insert(cells_.begin() + static_cast<std::ptrdiff_t>(index), columns_[index].name);
    }
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      std::size_t& width = columns_[index % columns_.size()].width;
      width = std::max(width, display_width(cells_[index]));
    }
  }
  for (auto cell = cells_.begin(); cell != cells_.end();) {
    // A cell that is too wide pushes its neighbours only until there is slack to take that up.
    std::size_t position = 0;
    std::size_t column_start = 0;
    for (const Column& column : columns_) {
      const std::size_t width = display_width(*cell);
      const std::size_t wanted =
          column_start + (column.to_right ? column.width - std::min(width, column.width) : 0);
      const std::size_t start = std::max(wanted, column_start == 0 ? 0 : position + 1);
      fmt::format_to(fmt::appender(out), "{:{}}{}", "", start - position, *cell++);
      position = start + width;
      column_start += column.width + 2;
    }
    out.push_back('\n');
  }
  cells_.clear();
}

}  // namespace tapeline::output
