#include "tools/python/native/result_columns.hpp"

#include <algorithm>
#include <new>
#include <tuple>

namespace tapeline::python {

void Cells::reserve(std::size_t rows) {
  void* const moved = std::realloc(cells_.get(), std::max<std::size_t>(rows, 1) * sizeof(std::uint64_t));
  if (moved == nullptr) throw std::bad_alloc();
  std::ignore = cells_.release();
  cells_.reset(static_cast<std::uint64_t*>(moved));
}

std::uint64_t ResultColumns::place_of(std::string_view text, Column& column) {
  const auto [entry, is_new] =
      column.places.try_emplace(absl::string_view(text.data(), text.size()), column.texts.size());
  if (is_new) column.texts.emplace_back(text);
  return column.last_place = entry->second;
}

void ResultColumns::mark_absent(std::size_t row, Column& column) {
  if (column.is_absent.size() != row) column.is_absent.resize(row);
  column.is_absent += '\1';
}

void ResultColumns::grow() {
  capacity_ = std::max<std::size_t>(2 * capacity_, 1024);
  for (Column& column : columns_) column.cells.reserve(capacity_);
}

}  // namespace tapeline::python
